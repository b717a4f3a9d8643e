// Loaded when the user first types `@` or `/`.
import { go } from 'fuzzysort';
import { nameOf, parentOf } from '../../fs/paths';
import type { Skill } from '../../protocol/knowledge';
import { mentionOf } from '../../session/content/mentions';
import { SLASH_COMMANDS } from './slash-commands';

export interface Suggestion {
  readonly kind: 'file' | 'folder' | 'command' | 'skill';
  readonly label: string;
  readonly detail: string;
  /** What takes the place of the word being typed. */
  readonly text: string;
  /** Whether it is a whole message, so that Enter can run it. */
  readonly isWhole: boolean;
}

/** A folder's path ends in a slash. */
export function suggestPaths(paths: readonly string[]): Suggestion[] {
  return paths.map((written) => {
    const path = written.replace(/\/$/, '');
    const kind = path === written ? 'file' : 'folder';
    return {
      kind,
      label: nameOf(path),
      detail: parentOf(path),
      text: mentionOf(written),
      isWhole: false,
    };
  });
}

/** A skill hides a built-in command of its name. */
export function suggestCommands(skills: readonly Skill[], query: string): Suggestion[] {
  const all = new Map<string, Suggestion>();
  const entries = [
    ...SLASH_COMMANDS.map((each) => ['command', each, !each.takesText] as const),
    ...skills.toReversed().map((each) => ['skill', each, false] as const),
  ];
  for (const [kind, { name, description }, isWhole] of entries) {
    all.set(name, { kind, label: `/${name}`, detail: description, text: `/${name}`, isWhole });
  }
  if (!query) return [...all.values()];
  return go(query, [...all.keys()], { limit: 0 }).flatMap(({ target }) => all.get(target) ?? []);
}
