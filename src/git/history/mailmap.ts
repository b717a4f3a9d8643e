import type { Git } from '../git';
import type { Person } from '../store/objects';

export type Mailmap = (person: Person) => Person;

/** The proper name and email, and then those of the commits, of which the name is optional. */
const LINE = /^(?!#)([^<\n]*)<([^>\n]*)>(?:([^<\n]*)<([^>\n]*)>)?/gm;

/** Gives people the names and emails that `.mailmap` has for them. */
export async function readMailmap(git: Git): Promise<Mailmap> {
  const keyOf = (email: string, name = ''): string => `${email}\n${name.trim()}`.toLowerCase();
  const proper = new Map<string, Partial<Person>>();
  const text = await git.worktree.text('.mailmap');
  for (const [, name = '', email = '', oldName, oldEmail] of text.matchAll(LINE)) {
    const key = keyOf(oldEmail ?? email, oldName);
    proper.set(key, {
      ...proper.get(key),
      ...(name.trim() !== '' && { name: name.trim() }),
      ...(oldEmail !== undefined && { email }),
    });
  }
  return (person) => ({
    ...person,
    ...(proper.get(keyOf(person.email, person.name)) ?? proper.get(keyOf(person.email))),
  });
}
