// Runs projects under the reference Node or CPython and in the built page, and compares the verdicts.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium, type Browser } from '@playwright/test';
import { configuredRegistry } from '../build/npm-registry';
import { lightLaunch } from '../e2e/support/chromium';
import { startIndex } from '../e2e/support/pip-index';
import { serveBuild } from '../eval/page';
import { messageOf } from '../src/base/errors';
import { proxyTo, runInPage } from './page';
import { copyProject, packageManagerOf, zipOf } from './project';
import { isPythonProject, pythonLinesOf, runOnCPython } from './python';
import { runOnReference } from './reference';
import { agreementOf, logOf, rowOf, type Side } from './report';

const USAGE = `Usage: npm run parity -- FOLDER... [options]

  --command LINE  The check. By default the project's test script, or pytest
  --install LINE  The install. By default that of the project's package manager
  --wheels FOLDER For Python: the wheels that both sides install from, as the browser has no network.
                  \`pip download -d FOLDER --only-binary :all: --platform any NAME...\` fills one
  --seconds N     The time limit of each line on each side (default 300)

A project's scripts run on this machine too, in a copy of its folder.`;

interface Options {
  readonly folders: readonly string[];
  readonly command?: string;
  readonly install?: string;
  readonly wheels?: string;
  readonly limitMs: number;
}

/** `null` if help was asked for. */
function readOptions(args: string[]): Options | null {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      command: text,
      install: text,
      seconds: text,
      wheels: text,
      help: { type: 'boolean' },
    },
  });
  if (values.help) return null;
  if (positionals.length === 0) throw new Error(`Name a project's folder.\n\n${USAGE}`);
  const limitMs = Math.ceil(Number(values.seconds ?? 300) * 1000);
  if (!(limitMs > 0 && limitMs < 2 ** 31)) throw new Error('--seconds must be a number above 0.');
  // npm runs a script in its package's root, and says where the user was.
  const folders = positionals.map((folder) => resolve(process.env.INIT_CWD ?? '', folder));
  const wrong = folders.find(
    (folder) => !existsSync(join(folder, 'package.json')) && !isPythonProject(folder),
  );
  if (wrong)
    throw new Error(`${wrong} has no package.json, pyproject.toml, setup.py or requirements.txt.`);
  const wheels = values.wheels && resolve(process.env.INIT_CWD ?? '', values.wheels);
  return { ...values, folders, wheels, limitMs };
}

/** Prints both verdicts, and gives whether they are the same. */
async function compare(
  folder: string,
  options: Options,
  browser: Browser,
  { url, pipIndex }: { url: string; pipIndex: string },
): Promise<boolean> {
  const manager = packageManagerOf(folder);
  const isPython = isPythonProject(folder);
  const usual = isPython
    ? pythonLinesOf(folder)
    : { install: `${manager.command} install`, check: `${manager.command} test` };
  const lines = {
    install: options.install ?? usual.install,
    check: options.command ?? usual.check,
  };
  console.log(`${folder}: ${lines.install}, ${lines.check}`);
  mkdirSync('.cache/parity', { recursive: true });
  const logs = mkdtempSync(resolve('.cache/parity', `${basename(folder)}-`));
  function record(name: string, side: Side): Side {
    writeFileSync(join(logs, `${name}.log`), logOf(lines, side));
    console.log(rowOf(name, side));
    return side;
  }

  // Outside this clone, so that nothing is found in its `node_modules`.
  const scratch = mkdtempSync(join(tmpdir(), 'sandlark-parity-'));
  try {
    const copy = join(scratch, 'project');
    copyProject(realpathSync(folder), copy);
    const zip = zipOf(copy);
    // One after the other, so that neither slows the other down.
    const reference = isPython
      ? record('python', await runOnCPython(copy, pipIndex, lines, options.limitMs))
      : record('node', await runOnReference(copy, manager, lines, options.limitMs));
    const page = record('page', await runInPage(browser, url, zip, lines, options.limitMs));
    const agreement = agreementOf(reference, page);
    console.log(`  ${agreement.toUpperCase()}. The outputs are in ${logs}`);
    return agreement === 'same';
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function main(options: Options): Promise<void> {
  const registry = await proxyTo(configuredRegistry());
  const index = await startIndex();
  if (options.wheels) index.publishFolder(options.wheels);
  const site = await serveBuild({ npmRegistry: registry.origin, pipIndex: index.url });
  const browser = await chromium.launch(lightLaunch());
  let same = 0;
  for (const folder of options.folders) {
    try {
      if (await compare(folder, options, browser, { url: site.url, pipIndex: index.url })) same++;
    } catch (error) {
      console.log(`  NOT COMPARED: ${folder}: ${messageOf(error)}`);
    }
  }
  await browser.close();
  await site.close();
  registry.close();
  index.close();
  const peer = options.folders.some(isPythonProject) ? 'the native' : "Node's";
  console.log(`\n${same} of ${options.folders.length} got ${peer} verdict.`);
  if (same < options.folders.length) process.exitCode = 1;
}

try {
  const options = readOptions(process.argv.slice(2));
  if (options) await main(options);
  else console.log(USAGE);
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
