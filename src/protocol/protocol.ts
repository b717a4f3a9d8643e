// All that passes between the page and the agent worker: commands one way, notices the other.
import type { AttemptCommands } from './attempts';
import type { Amendment } from '../fs/amend';
import type { Picked, PickedFile } from '../archive/folder';
import type { Skipped } from '../archive/import';
import type { Change } from '../fs/change-set';
import type { CloneRequest } from '../git/clone';
import type { GitQuestion, GitSettings } from '../git/remote/user';
import type { Bytes, Hash } from '../base/hash';
import type { Origin } from '../store/catalog';
import type { FileEntry, Tree } from '../fs/tree';
import type { TerminalSize } from '../runtime/port';
import type { Job, Terminal } from '../shell/sandbox';
import type { CodeCommands } from './code';
import type { DiskCommands, DiskStatus } from './disk';
import type { RestoreScope, Scope, SessionEvent, ToolCall, Usage } from '../session/events';
import type { HistoryCommands } from './history';
import type { KnowledgeCommands } from './knowledge';
import type { McpLogin, ServerStatus, ToolCommands } from '../settings/mcp';
import type {
  OutgoingMessage,
  PastedImage,
  QueuedMessage,
  TurnOptions,
} from '../session/content/message';
import type { Opened } from '../session/opened';
import type { PreviewCommands } from './preview';
import type { ProjectCommands, Starter } from './projects';
import type { ReviewCommands } from './review';
import type { Diagnosis, ListedModel } from '../settings/providers';
import type { ActionClass, Mode, Tier } from '../settings/rules';
import type { ModelSettings, Settings } from '../settings/settings';
import type { Credentials } from '../share/find-secrets';
import type { PackedSession, ShareOptions } from '../share/pack';

export interface ProjectSummary {
  readonly id: string;
  readonly name: string;
  /** In the tour's project a script answers in place of the model, and the page must say so. */
  readonly isTour: boolean;
  readonly origin?: Origin;
  /** The hash of its files. */
  readonly tree: Hash;
  /** Set if it is linked to a folder, with the hash of what that is known to hold. */
  readonly disk?: { readonly name: string; readonly known: Hash };
}

export interface ConversationSummary {
  readonly id: string;
  /** The start of its first message; empty until there is one. */
  readonly title: string;
}

/** Something that was said in one of the project's conversations. */
export interface FoundMessage {
  /** The start of its event's id. */
  readonly id: string;
  readonly conversation: ConversationSummary;
  readonly from: 'user' | 'assistant';
  readonly time: number;
  readonly excerpt: string;
}

export type { Job, Picked, PickedFile, Skipped };

export type ProjectSource =
  /** Or a tar, with or without gzip. */
  | { readonly kind: 'zip'; readonly file: File }
  | { readonly kind: 'starter'; readonly starter: Starter }
  | { readonly kind: 'folder'; readonly files: readonly Picked[] }
  /** A folder to work in. If a project is linked to it already, that one is opened. */
  | { readonly kind: 'link'; readonly folder: FileSystemDirectoryHandle }
  | ({ readonly kind: 'clone' } & CloneRequest)
  /** A fork of a shared session, `withClone` over the commit that it names. */
  | { readonly kind: 'session'; readonly file: Blob; readonly withClone: boolean }
  | { readonly kind: 'empty' }
  | { readonly kind: 'tour' };

/** All that the approval card shows. Contents on both sides of `changes` can be read by hash. */
export interface ApprovalRequest {
  readonly id: string;
  readonly callId: string;
  /** Who asks, if not the main agent: a sub-agent, or the verification. */
  readonly asker?: string;
  readonly tool: string;
  readonly why: string;
  readonly class: ActionClass;
  readonly tier?: Tier;
  /** Why a command has its tier. */
  readonly tierReason?: string;
  /** One line, as it came: `$ command`, a path, or `from → to`. */
  readonly target: string;
  /** The folder that a command starts in, if not the root. */
  readonly cwd?: string;
  /** Exactly what will land. For a command, known only if it was rehearsed. */
  readonly changes: readonly Change[];
  /** Its `exitCode` is `null` while it runs. The request is sent again as it goes on. */
  readonly rehearsal?: { readonly output: string; readonly exitCode: number | null };
  /** How far a command has got, and what will happen next, where its rehearsal does not say. */
  readonly status?: string;
  /** All that an action sends out of the project. */
  readonly payload?: string;
  readonly hosts: readonly string[];
  /** Names only, never values. */
  readonly variables: readonly string[];
  /** Whether it has effects that Restore cannot take back. */
  readonly irreversible: boolean;
  readonly warnings: readonly string[];
  /** The rule that demands this question, in words. */
  readonly rule?: string;
  /** The modes that would not have asked. */
  readonly skippedIn: readonly Mode[];
  /** The answers on offer besides Deny. */
  readonly scopes: readonly Scope[];
}

export type Answer =
  | {
      readonly allowed: true;
      readonly scope: Scope;
      readonly amendments?: readonly Amendment[];
      /** The card's rehearsal was still running. */
      readonly isEarly?: boolean;
    }
  | { readonly allowed: false; readonly note: string };

/** A "For session" answer that still holds. */
export interface GrantSummary {
  readonly id: string;
  /** "All writes", or the exact command. */
  readonly label: string;
}

/** A reply that is still arriving. Its calls already have their final ids. */
export interface PartialReply {
  readonly text: string;
  readonly reasoning: string;
  readonly calls: readonly ToolCall[];
  /** Set while a request that failed waits to be sent again. */
  readonly retry?: Retry;
}

export interface Retry {
  readonly reason: string;
  /** Counts from 1, up to `of`. */
  readonly number: number;
  readonly of: number;
  /** When it will be sent, as `Date.now()` counts. */
  readonly at: number;
}

/** `finished`: its turn ended while another conversation was shown. */
export type Activity = 'running' | 'asking' | 'finished';

/** What is true now of one conversation, and is not in its log. */
export interface ConversationState {
  /** Whether a turn is running. */
  readonly busy: boolean;
  readonly reply: PartialReply | null;
  /** By the id of the `subagent-started` event. */
  readonly subagentReplies: Readonly<Partial<Record<string, PartialReply>>>;
  /** Whether the conversation is being summarised. */
  readonly summarising: boolean;
  readonly approval: ApprovalRequest | null;
  /** Whether the turn waits for answers. The questions are in the log. */
  readonly asking: boolean;
  /** The call that has been allowed and is executing. */
  readonly running: { readonly callId: string; readonly since: number } | null;
  readonly grants: readonly GrantSummary[];
  readonly queue: readonly QueuedMessage[];
  /** What the conversations that are tied to it by attempts have spent beyond its own log. */
  readonly attemptsUsage: Usage | undefined;
}

/** What is true now, of the conversation that is shown and of all else. */
export interface LiveState extends ConversationState {
  readonly projects: readonly ProjectSummary[];
  readonly project: ProjectSummary | null;
  readonly conversations: readonly ConversationSummary[];
  readonly conversationId: string | null;
  /** By conversation id. */
  readonly activity: Readonly<Partial<Record<string, Activity>>>;
  /** What a clone or a git command is waiting to be told. */
  readonly gitQuestion: GitQuestion | null;
  /** The page that opens one for the branch that was last pushed. */
  readonly pullRequest: { readonly url: string } | null;
  /** Files read so far by the import that is under way. */
  readonly importing: { readonly done: number; readonly total: number } | null;
  readonly exporting: { readonly done: number; readonly total: number } | null;
  /** The hashes of the project's tree and of its `.git`. */
  readonly head: { readonly tree: Hash; readonly repository?: Hash } | null;
  /** Differs whenever `node_modules` may have changed, which the tree does not show. */
  readonly ownedStamp: string;
  /** Those that are switched on. */
  readonly mcpServers: readonly ServerStatus[];
  /** The conversation of the attempt that the preview shows in place of the project. */
  readonly previewedAttempt: string | null;
  /** Whether another tab holds the open project. */
  readonly readOnly: boolean;
  /** Of the open project's linked folder, in the tab that holds the project. */
  readonly disk: DiskStatus | null;
}

export type Notice =
  | { readonly type: 'state'; readonly state: Partial<LiveState> }
  /** Another project was opened. */
  | { readonly type: 'tree'; readonly tree: Tree }
  | { readonly type: 'changes'; readonly changes: readonly Change[] }
  /** Another conversation was opened. */
  | { readonly type: 'log'; readonly events: readonly SessionEvent[] }
  /** It takes the place of the partial reply, or of the running call's output, where it is one. */
  | { readonly type: 'event'; readonly event: SessionEvent }
  | { readonly type: 'output'; readonly callId: string; readonly text: string }
  /** Every job that now runs. */
  | { readonly type: 'jobs'; readonly jobs: readonly Job[] }
  /** It has `\n` line ends and may hold ANSI codes. */
  | { readonly type: 'terminal-output'; readonly terminal: string; readonly text: string }
  | { readonly type: 'terminal-mode'; readonly terminal: string; readonly isRaw: boolean }
  /** An MCP server's tokens have been renewed or, with `null`, are of no more use. */
  | { readonly type: 'mcp-login'; readonly key: string; readonly login: McpLogin | null }
  /** Something failed that no command was waiting for. */
  | { readonly type: 'problem'; readonly message: string };

/** A command that fails rejects with a message, fit to show, that names the cause and the next step. */
export interface Commands
  extends
    AttemptCommands,
    CodeCommands,
    DiskCommands,
    PreviewCommands,
    ProjectCommands,
    HistoryCommands,
    ReviewCommands,
    KnowledgeCommands,
    ToolCommands {
  /** Reopens the last project and conversation. Resolves after their notices. Call it first. */
  start(settings: Settings, opened?: Opened | null): Promise<void>;
  configure(settings: Settings): Promise<void>;
  configureGit(settings: GitSettings): Promise<void>;
  /** Lets git go on. An answer is a change to its settings, made before this. */
  closeGitQuestion(): Promise<void>;
  listModels(endpoint: ModelSettings): Promise<readonly ListedModel[]>;
  /** Asks the model for one tool call, and says what became of that. */
  testModel(model: ModelSettings): Promise<Diagnosis>;
  cancelModelTest(): Promise<void>;

  /** Makes a project and opens it. Resolves with what was left out, or `null` if cancelled. */
  createProject(source: ProjectSource): Promise<readonly Skipped[] | null>;
  cancelImport(): Promise<void>;
  openProject(id: string, conversationId?: string): Promise<void>;
  /** `credentials` are masked wherever they stand. */
  shareSession(options: ShareOptions, credentials: Credentials): Promise<PackedSession>;

  readContent(hash: Hash): Promise<Bytes>;
  /**
   * Saves the user's edit of the file `base`, merged with what has changed in it since. Gives the
   * file as it was typed, or `null`, having written nothing, if the two cannot be merged.
   */
  saveFile(path: string, bytes: Bytes, base: FileEntry): Promise<FileEntry | null>;

  /** `null` starts a new conversation. */
  openConversation(id: string | null): Promise<void>;
  /** The best matches first. With no words, the last message of each conversation. */
  searchConversations(words: string): Promise<readonly FoundMessage[]>;
  /**
   * Resolves once the message is in the log or, during a turn, in the queue. The turn runs on.
   *
   * @param steers Whether a running turn is to read it at its next step. If not, it waits for the end.
   */
  send(
    text: string,
    options: TurnOptions,
    images?: readonly PastedImage[],
    steers?: boolean,
  ): Promise<void>;
  /** Answers the `question` event of a call: a text for each question, which may be blank. */
  answerQuestions(callId: string, answers: readonly string[]): Promise<void>;
  /** Takes a message out of the queue. Gives `null` if it has been sent by now. */
  unqueue(id: string): Promise<OutgoingMessage | null>;
  stop(): Promise<void>;
  /** Replaces what the model remembers with a summary. Resolves once that is under way. */
  compact(): Promise<void>;
  /** Runs the project's check, and records a verdict. Resolves once that is under way. */
  verifyAgain(): Promise<void>;
  /** Stops the running command alone. The turn goes on. */
  stopCall(callId: string): Promise<void>;
  answer(requestId: string, answer: Answer): Promise<void>;
  revokeGrant(id: string): Promise<void>;
  /** Applies or discards a dry run's `proposal` event. */
  settleProposal(eventId: string, apply: boolean, amendments?: readonly Amendment[]): Promise<void>;

  killJob(pid: number): Promise<void>;

  // A user's terminal is named by the page, opens on first use and closes with the project.
  runInTerminal(terminal: string, line: string): ReturnType<Terminal['run']>;
  /** Standard input for the program in the foreground. `null` is Ctrl-D. */
  typeInTerminal(terminal: string, text: string | null): Promise<void>;
  interruptTerminal(terminal: string): Promise<void>;
  resizeTerminal(terminal: string, size: TerminalSize): Promise<void>;
  completeInTerminal(terminal: string, text: string): ReturnType<Terminal['complete']>;
  closeTerminal(terminal: string): Promise<void>;

  /** What `restore` would change in the files now, or `null` if they have no undo point. */
  previewRestore(eventId: string): Promise<readonly Change[] | null>;
  /**
   * Takes files, conversation or both back to before a `user-message` event, or back to what a
   * `restored` event left.
   */
  restore(eventId: string, scope: RestoreScope): Promise<void>;
}
