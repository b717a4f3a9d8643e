import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SystemError } from '../errno';
import { Mirror } from './mirror';
import { contentOf, Volume, type Inode } from './volume';

function openProject() {
  const volume = new Volume();
  return { volume, mirror: new Mirror(volume, () => undefined) };
}

function snapshot(node: Inode) {
  if (node.kind === 'file') return [node.mode, ...contentOf(node)];
  if (node.kind === 'symlink') return node.target;
  return Object.fromEntries([...node.children].map(([name, child]) => [name, snapshot(child)]));
}

const path = fc
  .array(fc.constantFrom('a', 'b', 'a.b'), { minLength: 1, maxLength: 3 })
  .map((names) => `/project/${names.join('/')}`);

const ACTIONS = {
  mkdir: (volume: Volume, at: string) => volume.createDirectories(at),
  write(volume: Volume, at: string, other: string) {
    const place = volume.locate(at, true);
    const file = place.node?.kind === 'file' ? place.node : volume.createFile(place, 0o755);
    volume.write(file, Uint8Array.of(other.length), file.size);
  },
  link: (volume: Volume, at: string, other: string) =>
    volume.createSymlink(volume.locate(at, false), other),
  move: (volume: Volume, at: string, other: string) =>
    volume.move(volume.get(at, false), volume.locate(other, false)),
  remove: (volume: Volume, at: string) => volume.remove(volume.get(at, false)),
};
const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), path, path), {
  size: 'medium',
});

test('the changes taken from a project make a copy of it the same', () => {
  fc.assert(
    fc.property(fc.array(steps, { maxLength: 4 }), (runs) => {
      const [original, copy] = [openProject(), openProject()];
      for (const run of runs) {
        for (const [action, at, other] of run) {
          try {
            ACTIONS[action](original.volume, at, other);
          } catch (error) {
            if (!(error instanceof SystemError)) throw error;
          }
        }
        copy.mirror.sync(original.mirror.takeChanges());
        expect(snapshot(copy.volume.get('/project'))).toEqual(
          snapshot(original.volume.get('/project')),
        );
        expect(copy.mirror.takeChanges()).toEqual([]);
      }
    }),
    { numRuns: 300 },
  );
});
