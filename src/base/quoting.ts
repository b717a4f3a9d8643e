/** One shell word that stands for exactly this text. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** The same, but bare where that is safe, for a line that people read. */
export function shellWord(text: string): string {
  return /^[\w./@+-]+$/.test(text) ? text : quoted(text);
}
