import type { SessionEvent } from '../events';
import { threadOf } from './thread';

/**
 * The main agent's closing account. What it says to a reminder of its todos, with no more work done,
 * is added to that account and does not take its place.
 */
export function lastWordsOf(events: readonly SessionEvent[]): string {
  let words: string[] = [];
  let isAfterword = false;
  for (const event of threadOf(events)) {
    if (event.type === 'reminder') isAfterword = true;
    if (['user-message', 'steering', 'job-report'].includes(event.type)) isAfterword = false;
    if (event.type !== 'reply') continue;
    isAfterword &&= event.calls.every(({ name }) => name === 'manage_todos');
    if (event.text.trim()) words = isAfterword ? [...words, event.text] : [event.text];
  }
  return words.join('\n\n');
}
