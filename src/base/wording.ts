const TITLE_LENGTH = 80;

/** "1 file", "2 files". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** "a, b and 3 more". */
export function firstOf(names: readonly string[], most: number): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).join(', ') + more;
}

/** The start of a text, on one line, for a title. */
export function titleOf(text: string): string {
  return text.trim().replace(/\s+/g, ' ').slice(0, TITLE_LENGTH).toWellFormed();
}
