import { z } from 'zod';
import type { Branch } from '../../fs/branch';
import type { PastedImage, TurnOptions } from '../../session/content/message';
import type { ChangeSet } from '../../fs/change-set';
import type { Cause } from '../../fs/journal';
import type { Level } from '../../settings/custom-tools';
import type { GrantSummary } from '../../protocol/protocol';
import type { ActionClass, Mode } from '../../settings/rules';
import type { Settings } from '../../settings/settings';
import type { SubagentRole } from '../../session/events';
import type { Section } from '../pipeline/bounds';
import type { Call, Caller } from '../pipeline/call';
import type { Turn } from '../turn/turn';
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

/** A call, as far as its tool may use it: to look and to prepare, with no way to a branch or the gate. */
export interface PendingCall extends Pick<
  Call,
  'id' | 'json' | 'snapshot' | 'resolve' | 'lastSeen' | 'guarded' | 'mounts' | 'search' | 'browser'
> {
  readonly turn: Pick<Turn, 'settings' | 'signal' | 'log' | 'knowledge' | 'ask'>;
  readonly caller: Pick<Caller, 'model' | 'dispatch'>;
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

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly class: ActionClass;
  /** One of the project is offered only while a project is open. */
  readonly scope: 'project' | 'session';
  /** JSON Schema, as models are given it. */
  readonly parameters: Record<string, unknown>;
  /** Marks a tool of the read class that has an effect, and so never runs beside its neighbours. */
  readonly keepsOrder?: boolean;
  /** Asked at the start of each turn. By default a tool is offered. */
  readonly isOffered?: (situation: Situation) => boolean;
  /** For a tool that settings define: whether they still have it, switched on and just as it is. */
  readonly isCurrent?: (settings: Settings) => boolean;
  /** Validates, then prepares. Throws a message for the model if either fails. */
  prepare(input: unknown, call: PendingCall): Promise<Action>;
}

type About = Omit<Tool, 'scope' | 'parameters' | 'prepare'>;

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
  readonly prepare: (input: z.output<Schema>, call: PendingCall) => Action | Promise<Action>;
}): Tool {
  const parameters = parametersOf(schema);
  return {
    ...about,
    scope: 'project',
    parameters,
    async prepare(input, call) {
      refuseUnknown(about.name, parameters, input, 'nested');
      return prepare(validate(about.name, schema, input), call);
    },
  };
}

export function defineSessionTool<Schema extends z.ZodObject>({
  schema,
  act,
  ...about
}: Omit<About, 'class'> & {
  readonly schema: Schema;
  readonly act: (input: z.output<Schema>, call: PendingCall) => string | Promise<string>;
}): Tool {
  const tool = defineTool({
    ...about,
    class: 'read',
    schema,
    prepare: (input, call) => ({ kind: 'session', input, act: () => act(input, call) }),
  });
  return { ...tool, scope: 'session' };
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
