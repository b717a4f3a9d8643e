import { managerOf } from '../clients/manager';
import type { Command, Context } from '../context';
import { NpmError } from '../errors';
import { restoreFromCache } from '../install/restore';
import { manifestPath, scriptOf } from '../manifest';
import { dependenciesFirst, requireProject, selectPackages, type LocalPackage } from '../project';
import { runScript, runScripts } from '../scripts';
import { noteSubstitutes } from '../substitutes';

/** `npm run`. A failure in one workspace, or of one script of several, does not stop the next. */
export const run: Command = async (context, [wanted, ...args]) => {
  const { host, client } = context;
  const project = requireProject(context);
  const selected = selectPackages(context, project);
  if (wanted === undefined) {
    for (const local of selected) listScripts(context, local);
    return 0;
  }
  await restoreFromCache(context, project);
  const hasHooks = client !== 'yarn' || managerOf(host.fs, project.root, client) !== 'berry';
  let exitCode = 0;
  for (const local of client === 'npm' ? selected : dependenciesFirst(selected)) {
    for (const event of eventsFor(context, local, wanted)) {
      const events = hasHooks ? [`pre${event}`, event, `post${event}`] : [event];
      const line = [...events.map((one) => scriptOf(local.manifest, one)), ...args].join(' ');
      noteSubstitutes(context, project, local.location, line);
      exitCode = (await runWithHooks(context, local, event, args, hasHooks)) || exitCode;
    }
  }
  return exitCode;
};

/** To pnpm, `/pattern/` means every script whose name it matches. */
function eventsFor({ client }: Context, { manifest }: LocalPackage, wanted: string): string[] {
  const source = client === 'pnpm' ? /^\/(.+)\/$/.exec(wanted)?.[1] : undefined;
  if (source === undefined) return [wanted];
  let pattern: RegExp;
  try {
    pattern = new RegExp(source);
  } catch {
    throw new NpmError('EUSAGE', `${wanted} is not a valid regular expression.`);
  }
  const events = Object.keys(manifest.scripts ?? {}).filter((event) => pattern.test(event));
  return events.length > 0 ? events : [wanted];
}

/** `npm test`, `npm start` and `npm stop`. */
export const runOwnName: Command = (context, args) => run(context, [context.command, ...args]);

async function runWithHooks(
  context: Context,
  found: LocalPackage,
  event: string,
  args: readonly string[],
  hasHooks: boolean,
): Promise<number> {
  const local = withDefaultStart(context, found);
  if (scriptOf(local.manifest, event) === undefined) {
    if (context.options.isOn('if-present')) return 0;
    const where = manifestPath(local.folder);
    context.log('error', `Missing script: "${event}" in ${where}\nTo list the scripts: npm run`);
    return 1;
  }
  if (context.options.get('script-shell') !== undefined) {
    context.log('warn', 'script-shell is ignored: scripts run in the sandbox’s bash.');
  }
  if (!hasHooks) return runScript(context, local, event, args);
  return (
    (await runScripts(context, local, [`pre${event}`])) ||
    (await runScript(context, local, event, args)) ||
    (await runScripts(context, local, [`post${event}`]))
  );
}

function withDefaultStart({ host }: Context, local: LocalPackage): LocalPackage {
  if (!host.fs.existsSync(`${local.folder}/server.js`)) return local;
  const scripts = { start: 'node server.js', ...local.manifest.scripts };
  return { ...local, manifest: { ...local.manifest, scripts } };
}

function listScripts({ say }: Context, { name, manifest }: LocalPackage): void {
  const events = Object.keys(manifest.scripts ?? {});
  say(
    events.length > 0 ? `Scripts available in ${name} via \`npm run\`:` : `${name} has no scripts.`,
  );
  for (const event of events) say(`  ${event}\n    ${scriptOf(manifest, event) ?? ''}`);
}
