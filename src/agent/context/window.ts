// Keeps one agent's requests inside the model's window.
import type { BodyOf, SessionEvent } from '../../session/events';
import { threadOf } from '../../session/views/thread';
import { todosOf } from '../../session/views/todos';
import { DEFAULT_CONTEXT_TOKENS } from '../../session/views/usage';
import type { ContextOverflowError, Message, Model } from '../models/model';
import type { Subagent } from '../turn/subagents';
import type { Turn } from '../turn/turn';
import { historyOf, messagesOf, type Cut, type Exchange, type History } from './history';
import { rootInstructionsOf } from './instructions';
import { withPreface, type Briefing } from './prompt';
import { CHARACTERS_PER_TOKEN, tokensIn, tokensInPrompt, type Prompt } from './size';
import { sketchOf } from './sketch';
import { summarise } from './summary';

/** How much of the window a request may fill. The rest is for the reply, and for a poor estimate. */
const FILL = 0.8;
/** Of the room that history has, the share that keeps its newest part as it is. */
const RECENT_SHARE = 0.25;
/** The newest exchange alone may take this share before its outputs lose their middles. */
const CLIPPED_SHARE = 0.5;
/** Pruning is enough if it leaves at most this share. Above it, the next cut would come too soon. */
const PRUNED_SHARE = 0.6;
/** After an overflow, history must be this much smaller than what was refused. */
const SHRINK = 0.7;
const MIN_ROOM = 600;
const MIN_CLIP_LENGTH = 600;
/** A provider that counts more than this many times the estimate is counting something else. */
const MAX_SCALE = 4;

const NO_REPLY = { text: '', reasoning: '', calls: [] };

interface Known {
  readonly messages: readonly Message[];
  readonly tokens: number;
  readonly eventCount: number;
}

const NOTHING_KNOWN: Known = { messages: [], tokens: 0, eventCount: 0 };

export class ContextWindow {
  private briefing: Briefing | null = null;
  /** The history of the branch's first `eventCount` events, and its size. */
  private known = NOTHING_KNOWN;
  /** The size of the rest of a request, when room was last worked out. */
  private fixedTokens = 0;
  /** The provider's count of the last request, over the estimate. */
  private scale = 1;
  /** What overflows have shown the window, and history's room in it, to be at most. */
  private provenLimit: number;
  private provenRoom: number;
  private readonly contextTokens: number;

  /**
   * @param missingServers The MCP servers whose tools could not be listed.
   * @param subagent Whose thread this is, if not the main agent's.
   */
  constructor(
    private readonly turn: Turn,
    private readonly model: Model,
    readonly tools: Prompt['tools'],
    private readonly missingServers: readonly string[],
    private readonly subagent?: Subagent,
  ) {
    this.contextTokens = turn.settings().model?.contextTokens ?? DEFAULT_CONTEXT_TOKENS;
    const known = model.limits?.window;
    this.provenLimit = known?.limit ?? Infinity;
    this.provenRoom = known?.room ?? Infinity;
  }

  /** The next request, after a compaction if it would not fit. */
  async prompt(): Promise<Prompt> {
    if (this.history().tokens > (await this.room())) await this.compact('prune-first');
    return this.promptFor(this.history().messages);
  }

  /** Corrects later estimates by what the provider counted of the last request. */
  calibrate(counted: number): void {
    this.scale = Math.min(Math.max(counted / (this.fixedTokens + this.known.tokens), 1), MAX_SCALE);
  }

  /** Keeps what overflows have shown for later turns. Call it once a request has fitted. */
  remember(): void {
    const { limits } = this.model;
    if (limits) limits.window = { limit: this.provenLimit, room: this.provenRoom };
  }

  /** Gives whether the next request is any different from the one that was refused. */
  async recover({ limit = Infinity }: ContextOverflowError): Promise<boolean> {
    this.provenLimit = Math.min(this.provenLimit, limit);
    this.provenRoom = this.history().tokens * SHRINK;
    return this.compact('prune-first');
  }

  /** Summarises all that there is, as the user asked. Gives whether there was anything. */
  compactNow(): Promise<boolean> {
    return this.compact('everything');
  }

  private async compact(how: 'prune-first' | 'everything'): Promise<boolean> {
    const thread = this.thread();
    const room = await this.room();
    const before = historyOf(thread);
    const { exchanges } = before;

    const recent = how === 'everything' ? 0 : countNewest(exchanges, room * RECENT_SHARE);
    const clip = clipFor(thread, recent, room * CLIPPED_SHARE);
    const pruning: Cut = { through: exchanges.at(-recent - 1)?.event.id, clip };
    const pruned = historyOf(thread, pruning);
    if (how === 'prune-first' && sizeOf(pruned) <= room * PRUNED_SHARE) {
      return this.record(before, pruning);
    }

    // Clipping does not shorten a call's own arguments, so a huge call is summarised too.
    const isHuge =
      exchanges.at(-1)?.event.type === 'reply' &&
      sizeOfNewest(pruned, recent) > room * CLIPPED_SHARE;
    const older = exchanges.slice(0, exchanges.length - (isHuge ? 0 : recent));
    // With nothing new to cover, the last summary can still be cut down.
    const through = older.at(-1)?.event.id ?? before.summary?.through;
    if (through === undefined) return this.record(before, pruning);

    const { model, subagent } = this;
    const {
      signal,
      conversation: { notices },
    } = this.turn;
    const showSummarising = (summarising: boolean): void => {
      if (!subagent) notices.state({ summarising, reply: null });
    };
    showSummarising(true);
    const { text, usage } = await summarise(
      { summary: before.summary, exchanges: older },
      thread.slice(0, thread.findIndex(({ id }) => id === through) + 1),
      todosOf(thread),
      // Only a retry's countdown is worth showing.
      {
        model,
        room,
        signal,
        onProgress: ({ retry }) => notices.reply({ ...NO_REPLY, retry }, subagent?.id),
      },
    ).finally(() => showSummarising(false));
    return this.record(before, { through, clip, summary: text, usage });
  }

  private async record(
    before: History,
    cut: Cut & Pick<BodyOf<'compaction'>, 'usage'>,
  ): Promise<boolean> {
    const after = historyOf(this.thread(), cut);
    const coversMore = after.exchanges.length < before.exchanges.length;
    if (!coversMore && sizeOf(after) >= sizeOf(before)) return false;
    const tokensBefore = await this.tokensWith(before);
    this.briefing = null;
    const tokensAfter = await this.tokensWith(after);
    const agent = this.subagent?.id;
    await this.turn.log.append({ type: 'compaction', agent, ...cut, tokensBefore, tokensAfter });
    return true;
  }

  /** Only a compaction changes how earlier events read, so a step adds to what the last one sent. */
  private history(): Known {
    const branch = this.turn.log.branch();
    const added = threadOf(branch.slice(this.known.eventCount), this.subagent?.id);
    const isCut = added.some(({ type }) => type === 'compaction');
    const kept = isCut ? NOTHING_KNOWN : this.known;
    const messages = messagesOf(historyOf(isCut ? this.thread() : added));
    return (this.known = {
      messages: kept.messages.concat(messages),
      tokens: kept.tokens + tokensIn(messages),
      eventCount: branch.length,
    });
  }

  private thread(): SessionEvent[] {
    return threadOf(this.turn.log.branch(), this.subagent?.id);
  }

  /** The estimated tokens that history may take. */
  private async room(): Promise<number> {
    const empty = messagesOf({ summary: { text: '' }, exchanges: [] });
    this.fixedTokens = tokensInPrompt(await this.promptFor(empty));
    const stated = (await this.model.servedWindow?.(this.turn.signal)) ?? this.contextTokens;
    const room = (Math.min(stated, this.provenLimit) * FILL) / this.scale - this.fixedTokens;
    return Math.max(Math.min(room, this.provenRoom), MIN_ROOM);
  }

  private async tokensWith(history: History): Promise<number> {
    return Math.round(tokensInPrompt(await this.promptFor(messagesOf(history))) * this.scale);
  }

  private async promptFor(history: readonly Message[]): Promise<Prompt> {
    const { system, preface } = (this.briefing ??= await this.brief());
    return { system, messages: withPreface(history, preface), tools: this.tools };
  }

  /** Asked at the start and after each compaction, the only times when the prefix may change. */
  private async brief(): Promise<Briefing> {
    const { subagent, missingServers } = this;
    const { knowledge, options, log } = this.turn;
    const { system, preface } = await knowledge.briefing({
      options,
      missingServers,
      sketch: subagent ? undefined : sketchOf(log.branch()),
      instructions: rootInstructionsOf(log.branch()),
    });
    return { system: subagent ? `${system}\n\n${subagent.charge}` : system, preface };
  }
}

function sizeOf(history: History): number {
  return tokensIn(messagesOf(history));
}

/** How many of the last exchanges fit in `tokens`. The very last, still unanswered, always counts. */
function countNewest(exchanges: readonly Exchange[], tokens: number): number {
  let count = 0;
  for (const { messages } of exchanges.toReversed()) {
    tokens -= tokensIn(messages);
    if (tokens < 0 && count > 0) break;
    count++;
  }
  return count;
}

/** The length to which outputs must be cut for the newest `count` exchanges to fit, if any. */
function clipFor(
  thread: readonly SessionEvent[],
  count: number,
  tokens: number,
): number | undefined {
  const fits = (clip?: number): boolean =>
    sizeOfNewest(historyOf(thread, { clip }), count) <= tokens;
  if (fits()) return undefined;
  let clip = Math.floor(tokens * CHARACTERS_PER_TOKEN * SHRINK);
  while (clip > MIN_CLIP_LENGTH && !fits(clip)) clip = Math.floor(clip * SHRINK);
  return Math.max(clip, MIN_CLIP_LENGTH);
}

function sizeOfNewest({ exchanges }: History, count: number): number {
  return sizeOf({ exchanges: exchanges.slice(exchanges.length - count) });
}
