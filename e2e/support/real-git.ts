import { spawnSync } from 'node:child_process';
import which from 'which';

/** The same people and times everywhere, so that both gits make the same commits. */
export const GIT_ENV = {
  GIT_AUTHOR_NAME: 'Test User',
  GIT_AUTHOR_EMAIL: 'user@example.com',
  GIT_AUTHOR_DATE: '2024-03-05T10:20:30+0100',
  GIT_COMMITTER_NAME: 'Test User',
  GIT_COMMITTER_EMAIL: 'user@example.com',
  GIT_COMMITTER_DATE: '2024-03-05T10:20:30+0100',
};

export const REAL_ENV = {
  ...GIT_ENV,
  PATH: process.env.PATH,
  LC_ALL: 'C.UTF-8',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: 'init.defaultBranch',
  GIT_CONFIG_VALUE_0: 'main',
  GIT_EDITOR: 'true',
};

/** Unit tests and browser tests share this file, so the runner is looked up. */
async function skipping(reason: string) {
  if (process.env.VITEST) {
    const { TestRunner } = await import('vitest');
    return () => TestRunner.getCurrentTest().context.skip(reason);
  }
  const { test } = await import('@playwright/test');
  return () => test.skip(true, reason);
}

const hasGit = ['git', 'bash'].every((name) => which.sync(name, { nothrow: true }));
const skipTest = hasGit ? undefined : await skipping('It needs real git and bash.');

/** Runs a line with real git. Where that is not installed, the calling test is skipped. */
export function bash(cwd: string, line: string, input?: Uint8Array) {
  skipTest?.();
  const run = spawnSync('bash', ['--norc', '-c', line], {
    cwd,
    input,
    env: REAL_ENV,
    encoding: 'utf8',
  });
  return { stdout: run.stdout, stderr: run.stderr, exitCode: run.status };
}
