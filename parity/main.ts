// Runs projects under the reference Node and in the built page, and compares the verdicts.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium, type Browser } from '@playwright/test';
import { configuredRegistry } from '../build/npm-registry';
import { lightLaunch } from '../e2e/support/chromium';
import { serveBuild } from '../eval/page';
import { messageOf } from '../src/base/errors';
import { proxyTo, runInPage } from './page';
import { copyProject, packageManagerOf, zipOf } from './project';
import { runOnReference } from './reference';
import { agreementOf, logOf, rowOf, type Side } from './report';

const USAGE = `Usage: npm run parity -- FOLDER... [options]

  --command LINE  The check. By default the project's test script
  --install LINE  The install. By default that of the project's package manager
  --seconds N     The time limit of each line on each side (default 300)

A project's scripts run on this machine too, in a copy of its folder.`;

interface Options {
  readonly folders: readonly string[];
  readonly command?: string;
  readonly install?: string;
  readonly limitMs: number;
}

/** `null` if help was asked for. */
function readOptions(args: string[]): Options | null {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { command: text, install: text, seconds: text, help: { type: 'boolean' } },
  });
  if (values.help) return null;
  if (positionals.length === 0) throw new Error(`Name a project's folder.\n\n${USAGE}`);
  const limitMs = Math.ceil(Number(values.seconds ?? 300) * 1000);
  if (!(limitMs > 0 && limitMs < 2 ** 31)) throw new Error('--seconds must be a number above 0.');
  // npm runs a script in its package's root, and says where the user was.
  const folders = positionals.map((folder) => resolve(process.env.INIT_CWD ?? '', folder));
  const wrong = folders.find((folder) => !existsSync(join(folder, 'package.json')));
  if (wrong) throw new Error(`${wrong} has no package.json.`);
  return { ...values, folders, limitMs };
}

/** Prints both verdicts, and gives whether they are the same. */
async function compare(
  folder: string,
  options: Options,
  browser: Browser,
  url: string,
): Promise<boolean> {
  const manager = packageManagerOf(folder);
  const lines = {
    install: options.install ?? `${manager.command} install`,
    check: options.command ?? `${manager.command} test`,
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
    const reference = record('node', await runOnReference(copy, manager, lines, options.limitMs));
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
  const site = await serveBuild({ npmRegistry: registry.origin });
  const browser = await chromium.launch(lightLaunch());
  let same = 0;
  for (const folder of options.folders) {
    try {
      if (await compare(folder, options, browser, site.url)) same++;
    } catch (error) {
      console.log(`  NOT COMPARED: ${folder}: ${messageOf(error)}`);
    }
  }
  await browser.close();
  await site.close();
  registry.close();
  console.log(`\n${same} of ${options.folders.length} got Node's verdict.`);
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
