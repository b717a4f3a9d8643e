import { wrap } from 'comlink';
import type { Snapshot } from '../fs/snapshot';
import { GIVEN_UP, TIMEOUT_S } from './grep/timeout';
import type { TextService } from './text-service';
import { Helper, type Mounts } from './threads/helper';
import type { AnswerOf, Pingable, QueryOf, Served } from './threads/protocol';
import type { TypeService } from './types/type-service';

/** The checker does not pause, and a large project takes it a minute on a slow machine. */
const CHECKER_TIMEOUT_S = 180;

/** A project with the packages that its runtime holds. */
export interface Mounted extends Snapshot {
  readonly mounts: Mounts;
}

type Asked<Service, Project> = {
  readonly [Name in keyof Service]: (
    project: Project,
    query: QueryOf<Service[Name]>,
    signal?: AbortSignal,
  ) => Promise<AnswerOf<Service[Name]>>;
};

/** Every question is about the tree that comes with it, so no answer can be stale. */
export interface Search extends Asked<TextService, Snapshot> {
  readonly types: Asked<TypeService, Mounted> & {
    /** Whether the compiler has been loaded, which takes seconds. */
    isWarm(): boolean;
  };
}

export function mounted(snapshot: Snapshot, mounts: Mounts): Mounted {
  return { tree: snapshot.tree, read: (hash) => snapshot.read(hash), mounts };
}

/** Text and types have a worker each, so that a long check holds up no search. */
export function searchInWorker(): Search {
  const text = new Helper({
    start: () => new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }),
    wrap: (worker) => wrap<Served<TextService> & Pingable>(worker),
    timeoutS: TIMEOUT_S,
    whenStuck: GIVEN_UP,
  });
  const types = new Helper({
    start: () => new Worker(new URL('./types/worker.ts', import.meta.url), { type: 'module' }),
    wrap: (worker) => wrap<Served<TypeService> & Pingable>(worker),
    timeoutS: CHECKER_TIMEOUT_S,
    whenStuck: `TypeScript was given up after ${CHECKER_TIMEOUT_S} s. Check a part of the project.`,
  });

  return {
    catchUp: text.operation((it) => it.catchUp),
    findFiles: text.operation((it) => it.findFiles),
    suggestFiles: text.operation((it) => it.suggestFiles),
    matchPaths: text.operation((it) => it.matchPaths),
    grep: text.operation((it) => it.grep),
    candidates: text.operation((it) => it.candidates),
    rank: text.operation((it) => it.rank),
    symbols: text.operation((it) => it.symbols),
    suggestSymbols: text.operation((it) => it.suggestSymbols),
    identifiers: text.operation((it) => it.identifiers),
    quote: text.operation((it) => it.quote),
    syntaxError: text.operation((it) => it.syntaxError),
    types: {
      isWarm: () => types.isWarm,
      check: types.operation((it) => it.check),
      checkFile: types.operation((it) => it.checkFile),
      coverage: types.operation((it) => it.coverage),
      referencesByName: types.operation((it) => it.referencesByName),
      referencesAt: types.operation((it) => it.referencesAt),
      declarationAt: types.operation((it) => it.declarationAt),
      dependencyText: types.operation((it) => it.dependencyText),
      hover: types.operation((it) => it.hover),
      completions: types.operation((it) => it.completions),
      explainCompletion: types.operation((it) => it.explainCompletion),
    },
  };
}
