// Each program runs under real Node and in the page, and must print and exit the same.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from '@playwright/test';
import { referenceNode } from '../../build/reference-node';
import { bindings } from './programs/bindings';
import { crypto } from './programs/crypto';
import { compression } from './programs/compression';
import { endings } from './programs/endings';
import { loading } from './programs/loading';
import { modules } from './programs/modules';
import type { Program } from './programs/program';
import { sqlite } from './programs/sqlite';
import { testRunner } from './programs/test-runner';
import { useRuntime } from './runtime';

const runtime = useRuntime();

/** `npm test` runs all of this group, and the first program of each of the others. */
const MAIN_GROUP = 'modules';

/** Drops a test report's times and numbering, and its errors' details, which quote Node's own code. */
function comparable(stdout: string) {
  return stdout
    .replace(/^ *---\n[^]*?^ *\.\.\.\n/gm, '')
    .replace(/^ +at .*\n/gm, '')
    .replace(/ \([\d.]+ms\)|duration_ms .*|(?<=ok) \d+/g, '');
}

function runNatively({ files = {}, stdin }: Program, args: string[]) {
  const cwd = join(realpathSync(mkdtempSync(join(tmpdir(), 'sandlark-'))), 'project');
  mkdirSync(cwd);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const { status, stdout, stderr } = spawnSync(referenceNode(), args, {
    cwd,
    env: {},
    input: stdin,
    // This call blocks the test's own timeout.
    timeout: 60_000,
    encoding: 'utf8',
  });
  rmSync(dirname(cwd), { recursive: true });
  return { code: status, stdout: stdout.replaceAll(cwd, '/project'), stderr };
}

for (const [group, programs] of Object.entries({
  bindings,
  crypto,
  endings,
  loading,
  modules,
  compression,
  sqlite,
  'node:test': testRunner,
})) {
  test.describe(group, () => {
    for (const [index, [name, program]] of Object.entries<Program>(programs).entries()) {
      const tag = group === MAIN_GROUP || index === 0 ? [] : '@extended';
      test(name, { tag }, async () => {
        const args = program.args ?? Object.keys(program.files).slice(0, 1);
        const real = runNatively(program, args);
        expect(real.code, real.stderr).toBe(program.code);

        const ours = await runtime.run(['node', ...args], program.files, program.stdin);
        expect.soft(ours.code, ours.stderr).toBe(real.code);
        if (program.isCodeOnly) return;
        expect(comparable(ours.stdout), ours.stderr).toBe(comparable(real.stdout));
      });
    }
  });
}
