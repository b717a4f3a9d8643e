import { firstOf } from '../../base/wording';
import type { SubagentRole, Task } from '../../session/events';
import type { SessionLog } from '../../session/log';
import { resultsOf } from '../../session/views/results';
import { threadOf } from '../../session/views/thread';
import type { Ending } from './turn';
import { MAX_RESULT_LENGTH, withoutMiddle } from '../pipeline/bounds';

export const MAX_SUBAGENTS = 3;
export const SUBAGENT_STEP_LIMIT = 40;
/** Leaves room for every report, with its heading, in one result. */
const MAX_REPORT_LENGTH = MAX_RESULT_LENGTH / (MAX_SUBAGENTS + 1);
const MAX_FILES_NAMED = 20;

const ROLES: Record<SubagentRole, string> = {
  explore: 'You can only read.',
  code: 'Others may be changing the project too: touch only what your task needs.',
};

export interface Subagent {
  /** The id of its `subagent-started` event. */
  readonly id: string;
  readonly role: SubagentRole;
  /** How cards name it. */
  readonly label: string;
  /** What its system prompt ends with. */
  readonly charge: string;
}

/** Runs the tasks side by side, and gives their reports once all have ended. */
export async function dispatch(
  tasks: readonly Task[],
  callId: string,
  log: SessionLog,
  run: (subagent: Subagent) => Promise<Ending>,
): Promise<string> {
  const reports = tasks.map(async ({ role, prompt }, index) => {
    const { id } = await log.append({ type: 'subagent-started', callId, role, prompt });
    const label = `Sub-agent ${index + 1} (${role})`;
    const charge = `You are a sub-agent with one task and at most ${SUBAGENT_STEP_LIMIT} steps. ${ROLES[role]} Nobody can answer a question. Only your last message goes back, so make it a full report.`;
    const ending = await run({ id, role, label, charge });
    await log.append({ type: 'subagent-ended', agent: id, ...ending });
    return `## ${label}\n${reportOf(id, ending, log)}`;
  });
  return (await Promise.all(reports)).join('\n\n');
}

function reportOf(agent: string, { reason, message = 'Stopped' }: Ending, log: SessionLog): string {
  const thread = threadOf(log.branch(), agent);
  const replies = thread.filter((event) => event.type === 'reply');
  const words = replies.findLast(({ text }) => text.trim())?.text ?? '';
  const changes = [...resultsOf(thread).values()].flatMap((result) => result.changes);
  const paths = [...new Set(changes.map(({ path }) => path))];
  return [
    reason !== 'done' && `[It did not finish: ${message}]`,
    withoutMiddle(words, 'this report', MAX_REPORT_LENGTH),
    paths.length > 0 && `[It changed ${firstOf(paths, MAX_FILES_NAMED)}]`,
  ]
    .filter(Boolean)
    .join('\n');
}
