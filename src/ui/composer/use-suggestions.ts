import { useEffect, useState } from 'react';
import { unfinishedMention } from '../../session/content/mentions';
import { usePage } from '../page/context';
import type { Suggestion } from './suggestions';

export interface Suggestions {
  /** The word that they complete, with its `@` or `/`, and where it starts. */
  readonly word: string;
  readonly start: number;
  readonly items: readonly Suggestion[];
}

/** What could complete the `@path` or `/command` that `typed` ends in. */
export function useSuggestions(typed: string): Suggestions | null {
  const { commands } = usePage();
  const [found, setFound] = useState<Suggestions | null>(null);
  const mention = unfinishedMention(typed);
  const start = /^\/[^\s/]*$/.test(typed) ? 0 : mention?.start;
  const word = start === undefined ? '' : typed.slice(start);
  const query = mention?.query;

  useEffect(() => {
    if (start === undefined) return;
    let isCurrent = true;
    async function suggest(): Promise<Suggestion[]> {
      const { suggestCommands, suggestPaths } = await import('./suggestions');
      if (query !== undefined) return suggestPaths(await commands.matchPaths(query));
      return suggestCommands(await commands.listSkills(), word.slice(1));
    }
    // Without suggestions, all of it can still be typed out.
    void suggest()
      .catch(() => [])
      .then((items) => {
        if (isCurrent) setFound({ word, start, items });
      });
    return () => {
      isCurrent = false;
    };
  }, [commands, query, start, word]);

  // The list for the last keystroke stays until the next one is ready, so that it does not flicker.
  const isSameWord = found && found.start === start && found.word[0] === word[0];
  return isSameWord && found.items.length > 0 ? found : null;
}
