import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SystemError } from '../errno';
import { Mount } from './mount';
import { Network } from './network';
import { childrenOf, contentOf, type Inode, type Volume } from './volume';

const WRITER = { id: 1, group: 1 };
const openMount = () => new Mount(new Network(), () => undefined);
const take = (mount: Mount, group = 1) => mount.takeChanges(group, () => false);

function snapshot(node: Inode) {
  if (node.kind === 'file') return [node.mode, ...contentOf(node)];
  if (node.kind === 'symlink') return node.target;
  return Object.fromEntries([...childrenOf(node)].map(([name, child]) => [name, snapshot(child)]));
}
const projectOf = ({ volume }: Mount) => snapshot(volume.get('/project'));

function fileAt(volume: Volume, at: string) {
  const place = volume.locate(at, true);
  return place.node?.kind === 'file' ? place.node : volume.createFile(place, 0o755);
}

const ACTIONS = {
  mkdir: (volume: Volume, at: string) => volume.createDirectories(at),
  append(volume: Volume, at: string, other: string) {
    const file = fileAt(volume, at);
    volume.write(file, Uint8Array.of(other.length), file.size);
  },
  patch: (volume: Volume, at: string, other: string) =>
    volume.write(fileAt(volume, at), Uint8Array.of(other.length), 0),
  truncate: (volume: Volume, at: string, other: string) =>
    volume.truncate(fileAt(volume, at), other.length % 3),
  chmod: (volume: Volume, at: string) => volume.touch(fileAt(volume, at), { mode: 0o600 }),
  link: (volume: Volume, at: string, other: string) =>
    volume.createSymlink(volume.locate(at, false), other),
  move: (volume: Volume, at: string, other: string) =>
    volume.move(volume.get(at, false), volume.locate(other, false)),
  remove: (volume: Volume, at: string) => volume.remove(volume.get(at, false)),
};

function stepsIn(folder: string) {
  const path = fc
    .array(fc.constantFrom('a', 'b', 'a.b'), { minLength: 1, maxLength: 3 })
    .map((names) => `${folder}/${names.join('/')}`);
  return fc.array(fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), path, path), {
    size: 'medium',
  });
}
const steps = stepsIn('/project');

function play(mount: Mount, run: [string, string, string][]) {
  for (const [action, at, other] of run) {
    try {
      mount.actFor(WRITER, () => ACTIONS[action](mount.volume, at, other));
    } catch (error) {
      if (!(error instanceof SystemError)) throw error;
    }
  }
}

test('the changes taken from a mount make a copy of it the same', () => {
  fc.assert(
    fc.property(fc.array(steps, { maxLength: 4 }), (runs) => {
      const [original, copy] = [openMount(), openMount()];
      for (const run of runs) {
        play(original, run);
        copy.sync(take(original).changes);
        expect(projectOf(copy)).toEqual(projectOf(original));
        expect(take(copy).changes).toEqual([]);
      }
    }),
    { numRuns: 300 },
  );
});

test('forks of forks each end as if only their own steps had been played', () => {
  const round = fc.record({ on: fc.nat(), forksFirst: fc.boolean(), run: steps });
  fc.assert(
    fc.property(fc.array(round, { maxLength: 8 }), (rounds) => {
      const family = [{ mount: openMount(), history: [] }];
      for (const { on, forksFirst, run } of rounds) {
        const { mount, history } = family[on % family.length];
        if (forksFirst) family.push({ mount: mount.fork(new Network()), history: [...history] });
        play(mount, run);
        history.push(...run);
      }
      for (const { mount, history } of family) {
        const alone = openMount();
        play(alone, history);
        expect(projectOf(mount)).toEqual(projectOf(alone));
      }
    }),
    { numRuns: 300 },
  );
});

test('a fork that lands gives its parent its packages, which then part ways again', () => {
  const inPackages = stepsIn('/project/node_modules');
  fc.assert(
    fc.property(inPackages, inPackages, inPackages, (before, during, after) => {
      const parent = openMount();
      parent.volume.createDirectories('/project/node_modules');
      play(parent, before);
      const fork = parent.fork(new Network());
      play(fork, during);
      fork.land();
      const landed = projectOf(fork);
      play(fork, after);
      expect(projectOf(parent)).toEqual(landed);
    }),
    { numRuns: 300 },
  );
});

test('a file that was opened empty is held back once, for its first write', () => {
  const mount = openMount();
  mount.actFor(WRITER, () => fileAt(mount.volume, '/project/f'));
  expect(mount.takeChanges(1, () => true).changes).toEqual([]);
  expect(mount.takeChanges(1, () => true).changes).toMatchObject([{ path: '/project/f' }]);
});
