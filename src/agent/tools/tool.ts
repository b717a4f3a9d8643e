import { z } from 'zod';
import type { Branch } from '../../fs/branch';
import type { PastedImage, TurnOptions } from '../../session/content/message';
import type { ChangeSet } from '../../fs/change-set';
import type { Cause } from '../../fs/journal';
import type { Hash } from '../../base/hash';
import type { Snapshot } from '../../fs/snapshot';
import type { Browser } from '../../preview/browser';
import type { Mount } from '../../shell/sandbox';
import type { Search } from '../../search/search';
import type { Level } from '../../settings/custom-tools';
import type { GrantSummary } from '../../protocol/protocol';
import type { ActionClass, Mode } from '../../settings/rules';
import type { Settings } from '../../settings/settings';
import type { Question, SubagentRole, Task } from '../../session/events';
import type { SessionLog } from '../../session/log';
import type { Knowledge } from '../knowledge/knowledge';
import type { Model } from '../models/model';
import type { Section } from '../pipeline/bounds';
import type { ProjectSecrets } from '../secrets/project-secrets';
import type { LastName } from './near-paths';
import { parametersOf, refuseUnknown, signatureOf } from './schema';

export interface ReadAction {
  readonly kind: 'read';
  readonly read: () => Promise<readonly Section[]>;
}

export interface ChangeAction {
  readonly kind: 'change';
  readonly class: 'write' | 'delete';
  /** One line for the approval card. */
  readonly target: string;
  readonly changeSet: ChangeSet;
  /** What the model is told once it has landed. */
  readonly summary: string;
  readonly warnings?: readonly string[];
}

export interface HookRun {
  /**
   * `provisional`: sealed off on a scratch fork or not at all, and another step lands its changes.
   * `sealed`: it runs sealed off where the user would be asked. `asked`: as any line.
   */
  readonly how: 'provisional' | 'sealed' | 'asked';
  /** What "This turn" and "For session" allow. */
  readonly grant: GrantSummary;
}

export interface CommandAction {
  readonly kind: 'command';
  readonly line: string;
  readonly cwd: string;
  /** Absent for the default, which depends on what the line runs. */
  readonly timeoutS?: number;
  readonly background: boolean;
  /** Answers in its place if the line is refused or withheld. */
  readonly otherwise?: ReadAction;
  /** Lines that follow its output. */
  readonly remarks?: readonly string[];
  /** For a line that the user wrote as a tool: its row in the gate's table. */
  readonly level?: Level;
  /** What the card and the audit show of a line that only carries the user's script. */
  readonly standsFor?: string;
  readonly hook?: HookRun;
  /** What hooks have changed before it. That is part of its diff. */
  readonly prelude?: ChangeSet;
}

/** Works on the session or on stored notes, never on files. Only a rule can hold it back. */
export interface SessionAction {
  readonly kind: 'session';
  readonly input: Readonly<Record<string, unknown>>;
  /** Gives what the model is told. */
  readonly act: () => string | Promise<string>;
}

/** What came back from outside. */
export interface Reply {
  /** What the model is told. The pipeline bounds it. */
  readonly text: string | readonly Section[];
  readonly images?: readonly PastedImage[];
  readonly isError?: boolean;
}

/**
 * Sends something out of the project, where Restore cannot reach. Its tool's class picks its row in
 * the gate's table in a dry run too, but there it always asks.
 */
export interface OutsideAction<Outcome = Reply | ChangeAction> {
  readonly kind: 'outside';
  /** Set if it runs code of the model's. It is then judged as a heavy command, whatever its tool's class. */
  readonly runsCode?: boolean;
  /** One line for the card and the audit. Like `payload`, it must hold no credential. */
  readonly target: string;
  /** Host names, without ports. With none it stays in the sandbox, and uses no network. */
  readonly hosts: readonly string[];
  /** All that is sent, for the card. */
  readonly payload?: string;
  readonly warnings?: readonly string[];
  /** The modes in which it runs unasked, in place of its row's. */
  readonly runsIn?: readonly Mode[];
  /** What "This turn" and "For session" allow. By default, this tool. */
  readonly grant?: GrantSummary;
  /**
   * A change that it ends in passes the gate as any other does.
   *
   * @param admit Shows the rules a further host that it comes to. Rejects if they refuse it.
   * @param place Where a program in the sandbox works as it answers.
   */
  readonly send: (
    signal: AbortSignal,
    admit: (url: URL) => Promise<void>,
    place: { readonly cause: Cause; readonly branch?: Branch },
  ) => Promise<Outcome>;
}

/** What a call would do. Making one changes nothing. */
export type Action = ReadAction | ChangeAction | CommandAction | OutsideAction | SessionAction;

/** What a tool is given even with no project open. */
export interface SessionContext {
  /** The arguments as the model wrote them, with their nulls. */
  readonly json: string;
  readonly settings: Settings;
  /** The turn's Stop. */
  readonly signal: AbortSignal;
  readonly log: SessionLog;
  readonly model: Model;
  readonly knowledge: Knowledge;
  /** Runs sub-agents under this call, and gives their reports. */
  readonly dispatch: (tasks: readonly Task[]) => Promise<string>;
  /** Puts questions to the user under this call, and gives the answers in words. */
  readonly ask: (questions: readonly Question[]) => Promise<string>;
}

export interface ToolContext extends SessionContext {
  /** The project as it stood when the call was taken up. */
  readonly snapshot: Snapshot;
  /** `resolveAlike`, which also tells the gate that the call touches the path. */
  readonly resolve: (path: string, last?: LastName) => string;
  /** The version of a file that the caller has in mind, if it has ever looked. */
  readonly lastSeen: (path: string) => Promise<Hash | undefined>;
  /** Globs for the files that a rule keeps out of searches. */
  readonly guarded: readonly string[];
  readonly secrets: ProjectSecrets;
  readonly mounts: Pick<Mount, 'readOwned' | 'ownedStamp' | 'readTemp' | 'isStarting'>;
  readonly search: Search;
  readonly browser: Browser;
}

/** What decides whether a tool is offered. It holds for a whole turn, so that requests stay alike. */
export interface Situation {
  readonly settings: Settings;
  readonly options: TurnOptions;
  readonly hasProject: boolean;
  readonly hasSkills: boolean;
  /** Absent for the main agent. */
  readonly role?: SubagentRole;
}

interface About {
  readonly name: string;
  readonly description: string;
  readonly class: ActionClass;
  /** Marks a tool of the read class that has an effect, and so never runs beside its neighbours. */
  readonly keepsOrder?: boolean;
  /** Asked at the start of each turn. By default a tool is offered. */
  readonly isOffered?: (situation: Situation) => boolean;
  /** For a tool that settings define: whether they still have it, switched on and just as it is. */
  readonly isCurrent?: (settings: Settings) => boolean;
}

interface Described extends About {
  /** JSON Schema, as models are given it. */
  readonly parameters: Record<string, unknown>;
}

/** Offered only while a project is open. */
export interface ProjectTool extends Described {
  readonly scope: 'project';
  /** Validates, then prepares. Throws a message for the model if either fails. */
  prepare(input: unknown, context: ToolContext): Promise<Action>;
}

export interface SessionTool extends Described {
  readonly scope: 'session';
  prepare(input: unknown, context: SessionContext): Promise<SessionAction | OutsideAction<Reply>>;
}

export type Tool = ProjectTool | SessionTool;

/** The tools that an agent can call. In Plan mode the gate refuses those that do more than read. */
export function toolsIn(situation: Situation, tools: readonly Tool[]): Tool[] {
  return tools.filter(
    (tool) =>
      (tool.scope === 'session' || situation.hasProject) &&
      (tool.class === 'read' || situation.role !== 'explore') &&
      (tool.isOffered?.(situation) ?? true),
  );
}

export function defineTool<Schema extends z.ZodObject>({
  schema,
  prepare,
  ...about
}: About & {
  readonly schema: Schema;
  readonly prepare: (input: z.output<Schema>, context: ToolContext) => Action | Promise<Action>;
}): ProjectTool {
  const parameters = parametersOf(schema);
  return {
    ...about,
    scope: 'project',
    parameters,
    async prepare(input, context) {
      refuseUnknown(about.name, parameters, input, 'nested');
      return prepare(validate(about.name, schema, input), context);
    },
  };
}

export function defineSessionTool<Schema extends z.ZodObject>({
  schema,
  act,
  ...about
}: Omit<About, 'class'> & {
  readonly schema: Schema;
  readonly act: (input: z.output<Schema>, context: SessionContext) => string | Promise<string>;
}): SessionTool {
  const parameters = parametersOf(schema);
  return {
    ...about,
    class: 'read',
    scope: 'session',
    parameters,
    prepare(input, context) {
      refuseUnknown(about.name, parameters, input, 'nested');
      const valid = validate(about.name, schema, input);
      return Promise.resolve({ kind: 'session', input: valid, act: () => act(valid, context) });
    },
  };
}

export function validate<Schema extends z.ZodType>(
  tool: string,
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const faults = z.prettifyError(parsed.error);
  throw new Error(`Invalid arguments for ${tool}:\n${faults}\nIt takes ${signatureOf(schema)}`);
}

/** A whole number from 1 up. A fraction is rounded down, not refused. */
export const countSchema = z.number().min(1).transform(Math.floor);
