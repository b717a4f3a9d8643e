// The events of a session. These schemas are a stored format: add to them, never change them.
import { z } from 'zod';
import { changesSchema } from '../fs/records';
import { attachmentSchema, imageSchema } from './content/message';
import { hookMomentSchema } from '../settings/hooks';
import { actionClassSchema, tierSchema } from '../settings/rules';

/** One request's tokens, as the provider counted them. */
export const usageSchema = z.object({
  /** The whole prompt, cached or not. */
  input: z.number(),
  /** The part of `input` that was read from the provider's cache. */
  cached: z.number(),
  /** Reasoning included. */
  output: z.number(),
  /** In US dollars, where the provider says. */
  cost: z.number().optional(),
  /** The model's window, where the server had to be asked for it. */
  window: z.number().optional(),
});

export type Usage = Readonly<z.infer<typeof usageSchema>>;

const spendingSchema = z.object({ tokens: z.number(), dollars: z.number() });

export type Spending = Readonly<z.infer<typeof spendingSchema>>;

/** The message that takes up a turn where it broke off. */
export const CONTINUE = 'Continue';

const hash = z.string();

/** On a sub-agent's events, the id of its `subagent-started` event. Absent on the main agent's. */
const agent = z.string().optional();

/**
 * The project's tree when a turn began, to which Restore goes back. Absent with no project open and
 * in a link; `null` if it is not known.
 */
const startTree = hash.nullable().optional();

const toolCallSchema = z.object({
  /** Unique in the session. */
  id: z.string(),
  name: z.string(),
  /** JSON text as the model sent it, which may be cut short or invalid. */
  arguments: z.string(),
});

const userMessageSchema = z.object({
  type: z.literal('user-message'),
  text: z.string(),
  plan: z.boolean(),
  dryRun: z.boolean(),
  /** In an attempt: the model that answers from here on, in place of the one in Settings. */
  model: z.string().optional(),
  /** In an attempt: the conversation that asked for it. */
  attemptOf: z.string().optional(),
  tree: startTree,
  images: z.array(imageSchema).readonly().optional(),
  attachments: z.array(attachmentSchema).readonly().optional(),
});

/** What the user wrote during a turn. The model read it at its next step, and the turn went on. */
const steeringSchema = userMessageSchema
  .pick({ text: true, images: true, attachments: true })
  .extend({ type: z.literal('steering') });

/** What Sandlark told the model of its own accord. */
const noticeSchema = z.object({
  type: z.literal('notice'),
  agent,
  /**
   * `sketch`: the project at a glance, which leads the first message. `activity`: what others did in
   * the project. `written-call`: a call in a reply's text did not run. `lost-changes`: what a dry run
   * could not take up again.
   */
  subject: z.enum(['sketch', 'activity', 'written-call', 'lost-changes']),
  text: z.string(),
  /** With `activity`: the time up to which it covers the journal. */
  through: z.number().optional(),
});

const instructionFileSchema = z.object({
  path: z.string(),
  /** Empty in a link, which holds only the names. */
  text: z.string(),
  /** Set if it was kept from the model. `text` then says why. */
  withheld: z.boolean().optional(),
});

/** A folder's instructions, with what they import. The root's go in the briefing. */
const instructionsSchema = z.object({
  type: z.literal('instructions'),
  agent,
  folder: z.string(),
  files: z.array(instructionFileSchema).readonly(),
});

const questionSchema = z.object({ question: z.string(), choices: z.array(z.string()).readonly() });

/** The model waits for the user. The answers are the call's result. */
const askedSchema = z.object({
  type: z.literal('question'),
  callId: z.string(),
  questions: z.array(questionSchema).readonly(),
});

/** What a side question cost. Its words are kept nowhere. */
const asideSchema = z.object({ type: z.literal('aside'), usage: usageSchema });

const replySchema = z.object({
  type: z.literal('reply'),
  agent,
  text: z.string(),
  reasoning: z.string(),
  calls: z.array(toolCallSchema).readonly(),
  /** `length`: cut off by the model's output limit. `broken`: stopped, or the stream died. */
  finish: z.enum(['complete', 'length', 'broken']),
  /** What the provider needs back with this reply, such as signatures. Only its adapter reads `data`. */
  echo: z.object({ source: z.string(), data: z.unknown() }).optional(),
  usage: usageSchema.optional(),
});

const scopeSchema = z.enum(['once', 'turn', 'session', 'command']);

/** The gate's verdict on a call. A command can get several, as it runs into rules. */
const decisionSchema = z.object({
  type: z.literal('decision'),
  callId: z.string(),
  tool: z.string(),
  class: actionClassSchema,
  tier: tierSchema.optional(),
  /** The paths or the command. */
  targets: z.array(z.string()).readonly(),
  allowed: z.boolean(),
  by: z.enum(['user', 'mode', 'grant', 'rule', 'earlier-denial', 'plan-mode', 'dry-run', 'hook']),
  /** How far the user's answer, or the grant, reaches. */
  scope: scopeSchema.optional(),
  /** The mode's name, the rule in words, or the user's note. */
  detail: z.string().optional(),
});

const commandRecordSchema = z.object({
  ending: z.enum(['exited', 'timed-out', 'stopped', 'refused']),
  exitCode: z.number(),
  durationMs: z.number(),
  /** Both streams as a terminal would show them, colours included. Bounded. */
  output: z.string(),
  /** The totals of each test runner, kept apart only when `output` has lost its middle. */
  summaries: z
    .array(z.object({ passed: z.number(), failed: z.number(), skipped: z.number() }))
    .readonly()
    .optional(),
  /** What the runtime said that it did not check, and its own faults, wherever stderr went. */
  notices: z.array(z.string()).readonly().optional(),
  /** Paths at which the user's newer edit was kept over the command's. */
  conflicts: z.array(z.string()).readonly(),
  /** The jobs that it started or became. */
  jobs: z.array(z.number()).readonly().optional(),
  /** The project's tree when it ended, if nothing else changed that meanwhile. */
  tree: hash.optional(),
});

const toolResultSchema = z.object({
  type: z.literal('tool-result'),
  agent,
  callId: z.string(),
  /** `withheld`: a dry run kept it from the project, or from running at all. */
  outcome: z.enum(['done', 'failed', 'denied', 'stopped', 'withheld']),
  /** What the model is told. */
  text: z.string(),
  /** What landed: in the project or, in a dry run, in its scratch tree. */
  changes: changesSchema,
  /** The files that the call named, as they stood when it was taken up. */
  seen: z
    .array(z.object({ path: z.string(), hash }))
    .readonly()
    .optional(),
  command: commandRecordSchema.optional(),
  images: z.array(imageSchema).readonly().optional(),
});

/** A Plan mode turn's result. `path` is where the project holds it, if it does. */
const planSchema = z.object({
  type: z.literal('plan'),
  text: z.string(),
  path: z.string().optional(),
  /** Under which the gate decided on that file. */
  callId: z.string().optional(),
});

/** All that a dry run would have changed. */
const proposalSchema = z.object({
  type: z.literal('proposal'),
  changes: changesSchema,
  /** What it would change in `.git`. */
  repository: changesSchema.optional(),
});

const proposalSettledSchema = z.object({
  type: z.literal('proposal-settled'),
  proposal: z.string(),
  applied: z.boolean(),
  /** What was applied, if the user amended it. */
  landed: changesSchema.optional(),
  /** A later proposal takes its place: the dry run went on, or its diff was merged with newer files. */
  isSuperseded: z.boolean().optional(),
});

/** The message before it was given to these conversations, each a dry run. */
const attemptsSchema = z.object({
  type: z.literal('attempts'),
  attempts: z.array(z.object({ conversationId: z.string(), model: z.string() })).readonly(),
});

/** Starts a turn in which the model hears of a job that it chose to wait for. */
const jobReportSchema = z.object({
  type: z.literal('job-report'),
  pid: z.number(),
  line: z.string(),
  /** `null` if it still runs, and has only gone quiet. */
  exitCode: z.number().nullable(),
  log: z.string(),
  tree: startTree,
});

/** All that a call's line changed, once a job that it started or became has ended. */
const jobChangesSchema = z.object({
  type: z.literal('job-changes'),
  callId: z.string(),
  changes: changesSchema,
});

/** From here on the model gets less of what came before. The log and the page keep it all. */
const compactionSchema = z.object({
  type: z.literal('compaction'),
  agent,
  /** The id of the last event that it covers. */
  through: z.string().optional(),
  /** Stands in for those events. With none, only their outputs are pruned. */
  summary: z.string().optional(),
  /** The length to which the outputs that it does not cover are cut, if they were too long. */
  clip: z.number().optional(),
  /** What writing the summary took. */
  usage: usageSchema.optional(),
  /** Estimates of the request's size. */
  tokensBefore: z.number(),
  tokensAfter: z.number(),
});

export const todoSchema = z.object({
  text: z.string(),
  status: z.enum(['pending', 'in_progress', 'done']),
});

/** The whole list, as it now stands. */
const todosSchema = z.object({ type: z.literal('todos'), todos: z.array(todoSchema).readonly() });

/** The model said that it was done while todos were open, and was told so. */
const reminderSchema = z.object({ type: z.literal('reminder') });

/** A run of the project's check or of a hook: Sandlark's own call, followed by its decision and its result. */
const checkSchema = z.object({
  type: z.literal('check'),
  call: toolCallSchema,
  hook: hookMomentSchema.optional(),
});

/** What became of the check. It is derived from its run, never from the model's words. */
const verificationSchema = z.object({
  type: z.literal('verification'),
  status: z.enum(['verified', 'failing', 'unverified']),
  /** Absent if the project declares no check. */
  command: z.string().optional(),
  /** The call whose result is the evidence, if the check ran. */
  callId: z.string().optional(),
  /** The totals, as in `41 passed, 2 failed`. With `unverified`, the check passed in part. */
  passed: z.string().optional(),
  /** Why it is unverified, what was not checked, or that it failed before the turn too. */
  notes: z.array(z.string()).readonly(),
  /** Whether the failure went back to the model, so that a later verification has the last word. */
  repair: z.boolean(),
  /** The user ran the check again, after its turn had ended. */
  isRerun: z.boolean().optional(),
});

export const subagentRoleSchema = z.enum(['explore', 'code']);

const subagentStartedSchema = z.object({
  type: z.literal('subagent-started'),
  /** The `dispatch_subagents` call. */
  callId: z.string(),
  role: subagentRoleSchema,
  prompt: z.string(),
});

const endingSchema = z.object({
  /** `paused`: the step limit or a spending cap was reached. */
  reason: z.enum(['done', 'stopped', 'failed', 'denied', 'paused']),
  /** For `failed`, `denied` and `paused`: the cause and the next step. */
  message: z.string().optional(),
  /** At the conversation's cap: all that it had spent. Going on from here passes that cap. */
  spent: spendingSchema.optional(),
});

const subagentEndedSchema = endingSchema.extend({ type: z.literal('subagent-ended'), agent });

const turnEndedSchema = endingSchema.extend({ type: z.literal('turn-ended') });

/** A jump in time. Its parent is where the conversation goes on from; `left` is the way back. */
const restoredSchema = z.object({
  type: z.literal('restored'),
  direction: z.enum(['restore', 'redo']),
  /** What it moved, if not both. */
  scope: z.enum(['files', 'conversation']).optional(),
  tree: hash,
  left: z.object({ event: z.string(), tree: hash }),
});

const eventBodySchema = z.discriminatedUnion('type', [
  userMessageSchema,
  steeringSchema,
  noticeSchema,
  instructionsSchema,
  askedSchema,
  asideSchema,
  replySchema,
  decisionSchema,
  toolResultSchema,
  planSchema,
  proposalSchema,
  proposalSettledSchema,
  attemptsSchema,
  jobReportSchema,
  jobChangesSchema,
  compactionSchema,
  todosSchema,
  reminderSchema,
  checkSchema,
  verificationSchema,
  subagentStartedSchema,
  subagentEndedSchema,
  turnEndedSchema,
  restoredSchema,
]);

export const sessionEventSchema = z.intersection(
  z.object({ id: z.string(), parent: z.string().nullable(), time: z.number() }),
  eventBodySchema,
);

export type ToolCall = Readonly<z.infer<typeof toolCallSchema>>;
export type Todo = Readonly<z.infer<typeof todoSchema>>;
export type Question = Readonly<z.infer<typeof questionSchema>>;
export type InstructionFile = Readonly<z.infer<typeof instructionFileSchema>>;
export type SubagentRole = z.infer<typeof subagentRoleSchema>;
export type Task = Pick<BodyOf<'subagent-started'>, 'role' | 'prompt'>;
export type RestoreScope = NonNullable<EventOf<'restored'>['scope']> | 'both';
export type Scope = z.infer<typeof scopeSchema>;
export type CommandRecord = Readonly<z.infer<typeof commandRecordSchema>>;
export type EventBody = Readonly<z.infer<typeof eventBodySchema>>;
export type SessionEvent = Readonly<z.infer<typeof sessionEventSchema>>;
export type BodyOf<Type extends EventBody['type']> = Extract<EventBody, { type: Type }>;
export type EventOf<Type extends EventBody['type']> = Extract<SessionEvent, { type: Type }>;

export function opensTurn(
  event: SessionEvent,
): event is EventOf<'user-message'> | EventOf<'job-report'> {
  return event.type === 'user-message' || event.type === 'job-report';
}
