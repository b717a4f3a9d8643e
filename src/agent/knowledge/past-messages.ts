import type { FoundMessage } from '../../protocol/protocol';
import { listConversations, SessionLog } from '../../session/log';
import type { Database } from '../../store/database';
import { excerptOf, rank } from './rank';

/** Of an event's id: short enough for a model to copy, and long enough to be unique in a project. */
const ID_LENGTH = 13;

export interface PastMessage {
  readonly id: string;
  readonly conversation: { readonly id: string; readonly title: string };
  readonly from: 'user' | 'assistant';
  readonly text: string;
  readonly time: number;
}

/** What was said in a project's conversations, less what Restore took back. Newest conversation first. */
export async function pastMessages(database: Database, projectId: string): Promise<PastMessage[]> {
  const messages: PastMessage[] = [];
  // One at a time: a log with its tool output is far larger than what is kept of it here.
  for (const conversation of await listConversations(database, projectId)) {
    const key = { projectId, id: conversation.id };
    // One that is damaged, or too new, says so when it is opened.
    const log = await SessionLog.open(database, key).catch(() => null);
    for (const event of log?.branch() ?? []) {
      const isSpoken =
        event.type === 'user-message' ||
        event.type === 'steering' ||
        (event.type === 'reply' && !event.agent);
      if (!isSpoken || !event.text.trim()) continue;
      const from = event.type === 'reply' ? 'assistant' : 'user';
      const { text, time } = event;
      messages.push({ id: event.id.slice(0, ID_LENGTH), conversation, from, text, time });
    }
  }
  return messages;
}

/** More rows than anyone scrolls through before typing another word. */
const MAX_FOUND = 50;

/** The user's search of their conversations. With no words, it gives the last message of each. */
export async function findMessages(
  messages: readonly PastMessage[],
  words: string,
): Promise<FoundMessage[]> {
  const found = words
    ? await rank(messages, words)
    : messages
        .filter(({ conversation }, index) => conversation !== messages[index + 1]?.conversation)
        .map((item) => ({ item, excerpt: excerptOf(item.text, []) }));
  return found.slice(0, MAX_FOUND).map(({ item: { id, conversation, from, time }, excerpt }) => ({
    id,
    conversation,
    from,
    time,
    excerpt,
  }));
}
