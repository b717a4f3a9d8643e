import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { tellOfActivity } from '../../agent/context/activity';
import { deniedPaths } from '../../agent/gate/rules';
import type { OpenProject } from '../projects/open-project';
import { NO_GUARD } from '../../shell/lines/line';
import { textAt } from '../../fs/snapshot';
import { newCause } from '../../fs/journal';
import type { Amendment } from '../../fs/amend';
import { MAX_ATTEMPTS, MIN_ATTEMPTS, type AttemptSummary } from '../../protocol/attempts';
import type { OutgoingMessage } from '../../session/content/message';
import type { EventOf, SessionEvent } from '../../session/events';
import { currentBranch } from '../../session/views/current-path';
import { lastWordsOf } from '../../session/views/last-words';
import { totalUsage } from '../../session/views/usage';
import type { Conversation } from './conversation';
import type { Conversations } from './conversations';

/** A job has no timeout once it has started. */
const START_MS = 60_000;

const scriptsSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** Each attempt starts as a copy of the conversation, with the request as its last message. */
export async function sendAttempts(
  conversations: Conversations,
  parent: Conversation,
  { text, images }: Pick<OutgoingMessage, 'text' | 'images'>,
  models: readonly string[],
): Promise<void> {
  const { log, scope } = parent;
  if (!scope.open) throw new Error('Attempts work on copies of a project. Open one first.');
  if (parent.turn) throw new Error('A turn is still running. Wait for it, or stop it first.');
  if (models.length < MIN_ATTEMPTS || models.length > MAX_ATTEMPTS) {
    throw new Error(`Choose ${MIN_ATTEMPTS} to ${MAX_ATTEMPTS} attempts.`);
  }
  // With no usable model the message is not taken.
  await parent.model();

  const options = { plan: false, dryRun: true };
  const request = await scope.knowledge.eventFor({ text, images, options });
  await tellOfActivity(scope, log);
  const message = await log.append({ ...request, tree: scope.open.project.cite() });
  const history = log.branch();
  const attempts = models.map((model) => ({ conversationId: crypto.randomUUID(), model }));
  await log.append({ type: 'attempts', attempts });
  await log.append({ type: 'turn-ended', reason: 'done' });

  for (const [index, { conversationId, model }] of attempts.entries()) {
    const own = { ...message, model, attemptOf: log.id };
    const events = history.map((event) => (event === message ? own : event));
    const attempt = await conversations.create(
      conversationId,
      `Attempt ${index + 1}: ${text}`,
      events,
    );
    await attempt.answerLast(options, text);
  }
}

export function attemptsIn({ log }: Conversation, eventId: string): EventOf<'attempts'> {
  const event = log.events.find(({ id }) => id === eventId);
  if (event?.type === 'attempts') return event;
  throw new Error('Those attempts are not part of this conversation.');
}

export function describeAttempts(
  conversations: Conversations,
  { attempts, parent: messageId }: EventOf<'attempts'>,
): Promise<AttemptSummary[]> {
  return Promise.all(
    attempts.map(async (attempt): Promise<AttemptSummary> => {
      const { events, activity } = await conversations.peek(attempt.conversationId);
      const since = (all: readonly SessionEvent[]): SessionEvent[] =>
        all.slice(all.findIndex(({ id }) => id === messageId) + 1);
      const own = since(currentBranch(events));
      const proposal = own.findLast((event) => event.type === 'proposal');
      const settled = own
        .filter((event) => event.type === 'proposal-settled')
        .find((event) => event.proposal === proposal?.id);
      const rest = settled?.applied ? 'landed' : proposal && !settled ? 'open' : 'ended';
      const ending = own.findLast((event) => event.type === 'turn-ended');
      return {
        ...attempt,
        state: events.length === 0 ? 'gone' : activity && activity !== 'finished' ? activity : rest,
        answer: ending?.message ?? lastWordsOf(own),
        verification: own.findLast((event) => event.type === 'verification'),
        proposal,
        usage: totalUsage(since(events)),
      };
    }),
  );
}

/** Starts the dev server on an attempt's branch, unless that has a job. It is sealed as the attempt's lines are. */
export async function previewAttempt(
  open: OpenProject,
  { dryRuns, log, scope }: Conversation,
): Promise<void> {
  if (!dryRuns) return;
  const cause = newCause('Preview');
  const branch = await dryRuns.reopen(cause);
  await open.preview({ id: log.id, branch });
  const manifest = scriptsSchema.safeParse(
    parse((await textAt(branch, 'package.json')) ?? ''),
  ).data;
  const script = ['dev', 'start'].find((name) => manifest?.scripts[name]);
  const { sandbox } = open;
  if (!script || sandbox.mount(branch).hasJobs) return;
  if (!sandbox.isolates) {
    throw new Error(
      `On WebContainer no program of an attempt runs unasked. To preview this one, ask it to start npm run ${script}.`,
    );
  }
  const fork = branch.fork();
  const mount = sandbox.mount(fork, { sharesPorts: true });
  const { signal } = new AbortController();
  const guard = { ...NO_GUARD, hiddenPaths: deniedPaths('run_command', scope.app.settings()) };
  const job = { line: `npm run ${script}`, cwd: '', cause, guard, timeoutMs: START_MS, signal };
  await sandbox.run({ ...job, background: true, isRehearsal: true }, fork, () => undefined);
  await mount.land(fork);
}

/** Applies an attempt's proposal as a turn of the conversation that asked for it. */
export async function landAttempt(
  parent: Conversation,
  attempt: Conversation,
  amendments?: readonly Amendment[],
): Promise<void> {
  if (parent.turn) throw new Error('A turn is still running. Wait for it, or stop it first.');
  const proposal = attempt.log.branch().findLast((event) => event.type === 'proposal');
  if (!proposal) throw new Error('That attempt has nothing to land.');
  const landed = await attempt.settleProposal(proposal.id, true, amendments, parent.log.id);
  if (!landed) return;
  const { changes } = landed;
  const { id } = await parent.log.append({ type: 'proposal', changes });
  await parent.log.append({
    type: 'proposal-settled',
    proposal: id,
    applied: true,
    landed: changes,
  });
}
