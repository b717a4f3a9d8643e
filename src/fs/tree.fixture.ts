import fc from 'fast-check';
import { Draft } from './draft';
import { FileError } from './errors';
import { walk, entryOf, type Tree } from './tree';
import { Branch } from './branch';

const name = fc.constantFrom('a', 'b', '.c', 'é ü', '__proto__', 'back\\slash');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));

const operation = fc.oneof(
  fc.tuple(path, fc.uint8Array(), fc.constantFrom(0o644, 0o755, 0o600)).map(
    ([at, bytes, mode]) =>
      (draft: Draft) =>
        draft.writeFile(at, bytes, mode),
  ),
  path.map((at) => (draft: Draft) => draft.makeDirectory(at)),
  path.map((at) => (draft: Draft) => draft.remove(at)),
  fc.tuple(path, path).map(
    ([from, to]) =>
      (draft: Draft) =>
        draft.move(from, to),
  ),
  fc.tuple(path, path).map(
    ([at, target]) =>
      (draft: Draft) =>
        draft.put(at, { kind: 'symlink', target }),
  ),
);

export const operations = fc.array(operation, { maxLength: 12 });

/** Applies those of the operations that can be done. */
export function draftOf(base, steps) {
  const draft = new Draft(base);
  for (const step of steps) {
    try {
      step(draft);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
    }
  }
  return draft;
}

export const snapshots = operations.map((steps) => draftOf(new Branch(), steps));

export const listing = (tree: Tree) => [...walk(tree)].map(([at, node]) => [at, entryOf(node)]);
