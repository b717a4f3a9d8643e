import type { Hash } from '../../base/hash';
import type { EventOf, SessionEvent, ToolCall } from '../../session/events';
import { callsOf } from '../../session/views/results';
import { argumentsOf } from '../pipeline/arguments';

/** The results of every call that ran exactly `command` in the project's root, oldest first. */
export function runsOf(command: string, branch: readonly SessionEvent[]): EventOf<'tool-result'>[] {
  const calls = branch.flatMap(callsOf);
  const ids = new Set(calls.filter((call) => lineOf(call) === plain(command)).map(({ id }) => id));
  return branch
    .filter((event) => event.type === 'tool-result')
    .filter(({ callId, command }) => ids.has(callId) && command);
}

/** The latest run of `command`, if to run it again on `tree` would tell nothing new. */
export function standingRun(
  command: string,
  branch: readonly SessionEvent[],
  tree: Hash,
): EventOf<'tool-result'> | undefined {
  const run = runsOf(command, branch).findLast((each) => each.command?.tree === tree);
  if (run?.command?.ending !== 'exited' || run.command.jobs) return undefined;
  if (run.command.exitCode === 0) return run;
  // An install or a server mends a failure and leaves the tree as it was. The user may see to either.
  const since = branch.slice(branch.indexOf(run) + 1);
  const checks = new Set(since.flatMap((event) => (event.type === 'check' ? event.call.id : [])));
  const mayBeMended = since.some(
    (event) =>
      ['user-message', 'steering', 'notice'].includes(event.type) ||
      (event.type === 'decision' &&
        event.class === 'shell' &&
        event.tier !== 'light' &&
        !checks.has(event.callId)),
  );
  return mayBeMended ? undefined : run;
}

function lineOf(call: ToolCall): string | null {
  if (call.name !== 'run_command') return null;
  const { command, cwd = '.' } = argumentsOf(call);
  const isInRoot = typeof cwd === 'string' && /^(\.|\/project)?\/?$/.test(cwd);
  return isInRoot && typeof command === 'string' ? plain(command) : null;
}

/** Without what leaves it the same check. A pipe changes the exit code, so `npm test | tail` is another command. */
function plain(line: string): string {
  return line
    .trim()
    .replace(/^cd \/project *&& */, '')
    .replace(/^CI=(true|1) +/, '')
    .replace(/ +2>&1$/, '')
    .replace(/^npm (run test|t)$/, 'npm test')
    .replace(/^python (?=-m )/, 'python3 ');
}
