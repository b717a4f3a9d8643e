import type { Bytes, Hash } from '../../base/hash';
import type { Entry } from '../../fs/tree';

/** How the project differs from what the worker was last shown. */
export interface Update {
  readonly entries: readonly (readonly [path: string, entry: Entry | null])[];
  /** See `Sandbox.ownedStamp`. */
  readonly ownedStamp: string;
}

/** The way back, for what a worker finds that it needs. */
export interface Reader {
  contents(hashes: readonly Hash[]): Promise<Bytes[]>;
  /** Replies through `buffer`, since the worker sleeps until then. */
  owned(path: string, buffer: SharedArrayBuffer): Promise<void>;
}

/** A service's methods each take the project, then one query. */
export type QueryOf<Method> = Method extends (project: never, query: infer Query) => unknown
  ? Query
  : never;

export type AnswerOf<Method> = Method extends (...parameters: never) => Promise<infer Answer>
  ? Answer
  : never;

/** A service as its worker exposes it. */
export type Served<Service> = {
  readonly [Name in keyof Service]: (
    update: Update,
    reader: Reader,
    query: QueryOf<Service[Name]>,
  ) => Promise<AnswerOf<Service[Name]>>;
};

export interface Pingable {
  ping(): Promise<void>;
}
