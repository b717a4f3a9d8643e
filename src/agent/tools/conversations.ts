import { z } from 'zod';
import type { PastMessage } from '../knowledge/past-messages';
import { rank } from '../knowledge/rank';
import { MAX_RESULT_LENGTH } from '../pipeline/bounds';
import { hasMemory } from './memory';
import { defineSessionTool } from './tool';

const MAX_FOUND = 10;
/** Leaves room in one result for the lines around the text. */
const PAGE_LENGTH = MAX_RESULT_LENGTH - 1000;

function heading({ id, from, conversation, time }: PastMessage): string {
  return `[${id}] ${from}, ${new Date(time).toISOString().slice(0, 10)}, in "${conversation.title}"`;
}

export const searchConversations = defineSessionTool({
  name: 'search_conversations',
  description: "Search what was said in this project's conversations, by keywords.",
  isOffered: hasMemory,
  schema: z.object({ query: z.string().trim().min(1) }),
  async act({ query }, { turn: { knowledge, log } }) {
    // This turn's own words would be the best match, and are no news.
    const branch = log.branch();
    const thisTurn = branch.slice(branch.findLastIndex(({ type }) => type === 'user-message'));
    const messages = (await knowledge.pastMessages()).filter(
      (message) => !thisTurn.some(({ id }) => id.startsWith(message.id)),
    );
    const found = await rank(messages, query);
    if (found.length === 0) return 'No message matches.';
    const lines = found
      .slice(0, MAX_FOUND)
      .map(({ item, excerpt }) => `${heading(item)}\n${excerpt}`);
    if (found.length > lines.length)
      lines.push(`[Capped: ${found.length - lines.length} more. Narrow the query for them.]`);
    return lines.join('\n\n');
  },
});

export const readConversationMessage = defineSessionTool({
  name: 'read_conversation_message',
  description: 'Read a message that search_conversations found.',
  isOffered: hasMemory,
  schema: z.object({ id: z.string().trim(), offset: z.number().min(0).default(0) }),
  async act({ id, offset }, { turn: { knowledge } }) {
    const all = await knowledge.pastMessages();
    const message = all.find((other) => other.id === id);
    if (!message) throw new Error(`No message has the id ${id}. Use search_conversations.`);

    const thread = all.filter(({ conversation }) => conversation === message.conversation);
    const index = thread.indexOf(message);
    const end = offset + PAGE_LENGTH;
    return [
      heading(message),
      message.text.slice(offset, end),
      ...(end < message.text.length ? [`[Capped. For more, set offset=${end}.]`] : []),
      `[Before it: ${thread[index - 1]?.id ?? 'nothing'}. After it: ${thread[index + 1]?.id ?? 'nothing'}.]`,
    ].join('\n');
  },
});
