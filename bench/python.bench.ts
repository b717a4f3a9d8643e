// Times Python beside native CPython. It needs `SANDLARK_PYTHON`, and for pytest `SANDLARK_WHEELS`.
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { buildHarness } from '../e2e/support/harness';
import { startIndex } from '../e2e/support/pip-index';
import { referencePython } from '../parity/python';
import { compare, report, stopwatch } from './measure';

const { SANDLARK_PYTHON: python, SANDLARK_WHEELS: wheels } = process.env;

/** Fixtures, files and some work for the interpreter, as in the suite of a small library. */
const SUITE = `
import json, re, textwrap, pytest
from fractions import Fraction

@pytest.mark.parametrize("n", range(100))
def test_files(n, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(list(range(n))))
    assert len(json.loads((tmp_path / "a.json").read_text())) == n

@pytest.mark.parametrize("n", range(1, 201))
def test_text(n):
    assert len(re.findall(r"\\w+", textwrap.fill("word " * n, 40))) == n

@pytest.mark.parametrize("n", range(1, 201))
def test_sums(n):
    assert sum(Fraction(1, k * (k + 1)) for k in range(1, n + 1)) == Fraction(n, n + 1)
`;

test('Python beside native CPython', async ({ browser }) => {
  test.skip(!python, 'SANDLARK_PYTHON names no CPython to compare with.');
  const [index, harness] = await Promise.all([
    startIndex(),
    buildHarness('project', 'bench/harness'),
  ]);
  const exports = await harness.open(await browser.newPage());
  const project = await exports.evaluateHandle(
    (it, url) => it.openProject(undefined, url),
    index.url,
  );
  const folder = mkdtempSync(join(tmpdir(), 'sandlark-bench-'));
  execFileSync(referencePython(), ['-m', 'venv', join(folder, '.venv')]);
  const env = {
    PATH: `${folder}/.venv/bin:${process.env.PATH}`,
    PIP_INDEX_URL: index.url,
    PIP_CONFIG_FILE: '/dev/null',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  };

  const natively = (line: string) =>
    stopwatch(() => promisify(execFile)('bash', ['-c', line], { cwd: folder, env }));
  async function inPage(line: string) {
    const { exitCode, stderr, ms } = await project.evaluate((own, text) => own.run(text, ''), line);
    expect(exitCode, stderr).toBe(0);
    return ms;
  }
  const onBoth = (target: number, line: string, runs?: number) =>
    compare(
      target,
      () => natively(line),
      () => inPage(line),
      runs,
    );

  const rows = { 'python3 -c pass': await onBoth(5, 'python3 -c pass', 15) };
  if (wheels) {
    index.publishFolder(wheels);
    writeFileSync(join(folder, 'test_suite.py'), SUITE);
    await project.evaluate((own, text) => own.write({ 'test_suite.py': btoa(text) }), SUITE);
    await Promise.all([natively('pip install pytest'), inPage('pip install pytest')]);
    rows['pytest, 500 tests'] = await onBoth(3, 'python3 -m pytest -q', 3);
  }
  report(browser, 'Python, warm. Each run includes starting a shell.', rows);
  rmSync(folder, { recursive: true });
  index.close();
  await harness.close();
});
