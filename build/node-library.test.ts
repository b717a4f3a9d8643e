import { expect, onTestFinished, test, vi } from 'vitest';
import { readLibrary } from './node-library';

test("the builder's own settings of Node stay out of the page @extended", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('NODE_PRESERVE_SYMLINKS', '1');
  vi.stubEnv('NODE_REDIRECT_WARNINGS', '/home/builder/warnings');
  const { options } = JSON.parse(readLibrary().facts);
  expect([options['--preserve-symlinks'].at(-1), options['--redirect-warnings'].at(-1)]).toEqual([
    false,
    '',
  ]);
});
