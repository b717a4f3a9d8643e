import { expect, test } from 'vitest';
import { release, setUp } from '../npm.fixture';

const PACKAGES = [
  release('a@1.0.0', { license: 'MIT' }),
  release('a@1.1.0', { license: 'ISC', dependencies: { b: '^1' } }),
  release('a@2.0.0', { license: 'ISC' }),
  release('a@3.0.0-beta', { tag: 'next' }),
  release('b@1.0.0'),
  release('gone@1.0.0'),
];

async function installed() {
  const project = await setUp({ 'package.json': { dependencies: { a: '1.0.0' } } }, PACKAGES);
  await project.run('npm install b gone alias@npm:a@~1.1.0');
  const manifest = project.json('package.json');
  project.write('package.json', { dependencies: { ...manifest.dependencies, a: '^1' } });
  project.remove('node_modules/gone');
  return project;
}

test('view and outdated print and exit as real npm does @extended', async () => {
  const project = await installed();
  for (const command of [
    'npm view a version',
    'npm info a@next version',
    'npm view a version license absent',
    'npm view a absent',
    'npm view a@^1 license',
    'npm view a@^1 version license --json',
    'npm view a versions dist-tags --json',
    'npm view a@1.1.0 dependencies.b',
    'npm view unpublished',
    'npm outdated',
    'npm outdated b',
    'npm outdated a gone --json',
  ]) {
    const [ours, real] = await Promise.all([project.run(command), project.real(command)]);
    expect([ours.code, ours.stdout], command).toEqual([real.code, real.stdout]);
  }
}, 60_000);

test('view sums a release up, and names a range that nothing matches', async () => {
  const project = await setUp({}, PACKAGES);
  expect((await project.run('npm view a')).stdout).toMatch(/version = '2.0.0'[^]*"next": "3.0.0/);
  expect(await project.run('npm view a@^9')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No version of a matches ^9'),
  });
});
