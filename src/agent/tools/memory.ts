import { z } from 'zod';
import { newNoteId, noteSchema } from '../../protocol/knowledge';
import { rank } from '../knowledge/rank';
import { defineSessionTool, type Situation } from './tool';

const MAX_RECALLED = 20;
const SCOPES = { project: 'this project', all: 'all projects' };

const scopeSchema = noteSchema.shape.scope.default('project').describe('all: for all projects');
const textSchema = z.string().trim().min(1);

export const hasMemory = ({ settings, hasProject }: Situation): boolean =>
  hasProject && settings.memory;

/** What lasts beyond a task is for the agent that talks to the user. */
const mayKeep = (situation: Situation): boolean => hasMemory(situation) && !situation.role;

export const recallMemory = defineSessionTool({
  name: 'recall_memory',
  description: 'Search saved facts by keywords. With no query, the newest.',
  isOffered: hasMemory,
  schema: z.object({ query: z.string().default('') }),
  async act({ query }, { turn: { knowledge } }) {
    const facts = await knowledge.memory.list('fact');
    if (facts.length === 0) return 'Memory holds no facts yet.';
    const found = query.trim()
      ? (await rank(facts, query)).map(({ item }) => item)
      : facts.toReversed();
    if (found.length === 0)
      return `None of ${facts.length} facts matches. Try other words, or none.`;
    const lines = found
      .slice(0, MAX_RECALLED)
      .map((note) => `[${note.id}] (${SCOPES[note.scope]}) ${note.text}`);
    if (found.length > lines.length)
      lines.push(`[Capped: ${found.length - lines.length} more. Narrow the query for them.]`);
    return lines.join('\n');
  },
});

export const carveMemory = defineSessionTool({
  name: 'carve_memory',
  keepsOrder: true,
  description: 'Save a fact for later conversations.',
  isOffered: mayKeep,
  schema: z.object({
    text: textSchema,
    scope: scopeSchema,
    replaces: z.string().optional().describe('Id of an outdated fact'),
  }),
  async act({ text, scope, replaces }, { turn }) {
    const { memory } = turn.knowledge;
    const fact = { kind: 'fact', scope, text } as const;
    if (!replaces) return `Remembered for ${SCOPES[scope]}, as ${await memory.add(fact)}.`;
    if (!(await memory.list('fact')).some(({ id }) => id === replaces))
      throw new Error(`No fact has the id ${replaces}, so nothing was saved. Use recall_memory.`);
    await memory.change([{ ...fact, id: replaces }], []);
    return `Replaced ${replaces}.`;
  },
});

export const pinStandingOrder = defineSessionTool({
  name: 'pin_standing_order',
  keepsOrder: true,
  description: "Pin the user's rule of conduct. It is sent with every later request.",
  isOffered: mayKeep,
  schema: z.object({ text: textSchema, scope: scopeSchema }),
  async act({ text, scope }, { turn: { knowledge } }) {
    const id = await knowledge.memory.add({ kind: 'order', scope, text });
    return `Pinned for ${SCOPES[scope]}, as ${id}: ${text}`;
  },
});

export const unpinStandingOrder = defineSessionTool({
  name: 'unpin_standing_order',
  keepsOrder: true,
  description: 'Remove a standing order.',
  isOffered: mayKeep,
  schema: z.object({ id: textSchema }),
  async act({ id }, { turn }) {
    const { memory } = turn.knowledge;
    const orders = await memory.list('order');
    const order = orders.find((other) => other.id === id || other.text === id);
    if (!order) {
      const known = orders.map((other) => `[${other.id}] ${other.text}`).join('\n');
      throw new Error(
        `No standing order has the id ${id}. ${known ? `They are:\n${known}` : 'None is pinned.'}`,
      );
    }
    await memory.change([], [order.id]);
    return `Unpinned, and no longer in force: ${order.text}`;
  },
});

export const writeWhiteboard = defineSessionTool({
  name: 'write_whiteboard',
  keepsOrder: true,
  description: "Replace the note that this project's other conversations and sub-agents see.",
  isOffered: (situation) => hasMemory(situation) && situation.role !== 'explore',
  schema: z.object({ text: z.string().trim() }),
  async act({ text }, { turn }) {
    const { memory } = turn.knowledge;
    if (!text) {
      await memory.change([], [newNoteId('whiteboard')]);
      return 'The whiteboard is now empty.';
    }
    await memory.add({ kind: 'whiteboard', scope: 'project', text });
    return 'The whiteboard now holds that text.';
  },
});
