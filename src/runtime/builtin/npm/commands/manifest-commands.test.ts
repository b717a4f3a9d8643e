import { describe, expect, test } from 'vitest';
import { setUp } from '../npm.fixture';

const MANIFEST = {
  name: 'app',
  version: '1.2.3',
  scripts: { version: 'echo now $npm_package_version' },
  contributors: [{ name: 'A' }, { name: 'B' }],
  exports: { './a.js': './a.js' },
};
const OWN = { name: 'app', version: '1.2.3' };
const LOCK = { ...OWN, lockfileVersion: 3, requires: true, packages: { '': OWN } };

describe('prints, exits and writes as real npm does', () => {
  test.for([
    'npm pkg get name version absent',
    'npm pkg get contributors.name contributors[1].name',
    'npm pkg set scripts.test=a=b keywords[]=x exports[./b.js]=./b.js contributors[0].url=u',
    'npm pkg set private=true config.port=80 --json',
    'npm pkg set name.first=x',
    'npm pkg delete scripts.version contributors[0] absent',
    'npm version minor',
    'npm version prerelease --preid beta',
    'npm version 1.2.3',
    'npm version nonsense',
  ])('%s', async (command) => {
    const results = [];
    for (const client of ['run', 'real']) {
      const text = (json) => `${JSON.stringify(json, null, '\t')}\n`;
      const project = await setUp({
        'package.json': text(MANIFEST),
        'package-lock.json': text(LOCK),
      });
      const { code, stdout } = await project[client](command);
      // npm's versions differ in how they title a script here.
      const printed = stdout.replace(/^> .*version$/m, '');
      results.push([
        code,
        printed,
        project.read('package.json'),
        project.read('package-lock.json'),
      ]);
    }
    expect(results[0]).toEqual(results[1]);
  });
});
