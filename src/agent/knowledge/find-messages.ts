import type { FoundMessage } from '../../protocol/protocol';
import type { PastMessage } from './archive';
import { excerptOf, rank } from './rank';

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
