import ts from 'typescript';
import { Queue } from '../../base/queue';
import { coveredBy } from '../../fs/glob';
import { absolutePathOf, isWithin, PROJECT_ROOT } from '../../fs/paths';
import type { Guarded } from '../files';
import type { Place } from '../places';
import {
  completionsAt,
  explainCompletion,
  hoverAt,
  type Completion,
  type Cursor,
  type Explanation,
  type Hover,
} from './assist';
import { Check, type CheckQuery, type CheckReport, type Coverage } from './check';
import type { Diagnostic } from './diagnostics';
import { Disk, type Codebase, type Typed } from './disk';
import { hostOver, LIBRARY_FOLDER, type Host, type Libraries } from './host';
import {
  declarationAt,
  referencesAt,
  referencesByName,
  type Declared,
  type Namesakes,
  type Referred,
} from './references';
import { Solution } from './solution';

export interface NameQuery extends Guarded {
  readonly name: string;
  /** The class or other type that it must belong to. */
  readonly holder?: string;
  /** A file or folder that declares or uses it. */
  readonly scope: string;
}

/** All that takes the TypeScript compiler. It reads a project's code and never runs it. */
export class TypeService {
  private readonly disk = new Disk();
  private readonly registry = ts.createDocumentRegistry(true, PROJECT_ROOT);
  private readonly queue = new Queue();
  private readonly whole: Host;
  private readonly open: Solution;
  /** Types can quote a file, so the agent's compiler does not see those that are guarded. */
  private guarded: { readonly key: string; readonly solution: Solution } | undefined;

  constructor(private readonly libraries: Libraries) {
    this.whole = hostOver(this.disk, libraries);
    this.open = this.solutionOver(this.whole);
  }

  check(codebase: Codebase, query: CheckQuery): Promise<CheckReport> {
    return this.run(codebase, query, (it) => new Check(it, this.whole).report(query.path));
  }

  /** With `text`, that stands in for what the file holds. */
  checkFile(codebase: Codebase, query: CheckQuery & Partial<Typed>): Promise<Diagnostic[]> {
    return this.run(codebase, query, (it) => new Check(it, this.whole).file(query.path));
  }

  coverage(codebase: Codebase, path: string): Promise<Coverage> {
    return this.run(codebase, {}, (it) => new Check(it, this.whole).coverage(path));
  }

  /** `null` if the project is too large for an exact answer. */
  referencesByName(codebase: Codebase, query: NameQuery): Promise<Namesakes | null> {
    return this.run(codebase, query, (it) => (it.isWhole ? referencesByName(it, query) : null));
  }

  referencesAt(codebase: Codebase, place: Place): Promise<Referred | undefined> {
    return this.run(codebase, {}, (it) => (it.isWhole ? referencesAt(it, place) : undefined));
  }

  declarationAt(codebase: Codebase, place: Place): Promise<Declared | undefined> {
    return this.run(codebase, {}, (it) => declarationAt(it, place));
  }

  /** A package's file or a standard library, by the path that a declaration gives. */
  dependencyText(codebase: Codebase, path: string): Promise<string | undefined> {
    const fileName = isWithin(path, LIBRARY_FOLDER) ? path : absolutePathOf(path);
    return this.run(codebase, {}, () => this.whole.readFile(fileName));
  }

  hover(codebase: Codebase, cursor: Cursor): Promise<Hover | null> {
    return this.run(codebase, cursor, (it) => hoverAt(it, cursor));
  }

  completions(codebase: Codebase, cursor: Cursor): Promise<Completion[]> {
    return this.run(codebase, cursor, (it) => completionsAt(it, cursor));
  }

  explainCompletion(
    codebase: Codebase,
    query: Cursor & { readonly name: string },
  ): Promise<Explanation | null> {
    return this.run(codebase, query, (it) => explainCompletion(it, query));
  }

  /** The disk shows one tree at a time, so questions take turns. */
  private run<Result>(
    codebase: Codebase,
    { path, text, guarded = [] }: Partial<Typed & Guarded>,
    answer: (solution: Solution) => Result,
  ): Promise<Result> {
    return this.queue.run(async () => {
      await this.disk.follow(codebase, path && text !== undefined ? { path, text } : undefined);
      const solution = this.solutionFor({ guarded });
      solution.refresh();
      return answer(solution);
    });
  }

  private solutionFor(query: Guarded): Solution {
    if (query.guarded.length === 0) return this.open;
    const isGuarded = coveredBy(query.guarded);
    const key = JSON.stringify(query.guarded);
    // Most rules guard files such as `.env`, and a second compiler would be for nothing.
    const mayMatter = key.includes('node_modules') || this.disk.sourcePaths().some(isGuarded);
    if (!mayMatter) return this.open;
    if (this.guarded?.key !== key) {
      this.guarded?.solution.dispose();
      const solution = this.solutionOver(hostOver(this.disk, this.libraries, isGuarded));
      this.guarded = { key, solution };
    }
    return this.guarded.solution;
  }

  private solutionOver(host: Host): Solution {
    return new Solution({ disk: this.disk, host, registry: this.registry });
  }
}
