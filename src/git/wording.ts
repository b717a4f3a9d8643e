export const VERSION = '2 (Sandlark, on isomorphic-git)';

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A message's first paragraph, on one line. */
export function subjectOf(message: string): string {
  return (message.trim().split(/\n\s*\n/)[0] ?? '').replace(/\s*\n/g, ' ');
}

/** A commit's first line. */
export function titleOf({ message }: { readonly message: string }): string {
  return message.split('\n', 1).join();
}

export function bodyOf(message: string): string {
  const body = /\n\s*\n(.*)/s.exec(message.trim())?.[1];
  return body ? `${body}\n` : '';
}

/** As git stores a message: no trailing spaces, no runs of blank lines, one newline at the end. */
export function tidyMessage(message: string): string {
  const lines = message.split('\n').map((line) => line.trimEnd());
  const text = lines.join('\n').replace(/\n{3,}/g, '\n\n');
  return text.replace(/^\n+|\n+$/g, '').replace(/.$/s, '$&\n');
}

export function withTrailer(message: string, trailer: string): string {
  const line = `${trailer}\n`;
  if (message.endsWith(line)) return message;
  const endsInTrailers = /\n\n(([\w-]+: |\(cherry picked from ).*\n)+$/.test(message);
  return endsInTrailers ? message + line : `${message}\n${line}`;
}

export function indented(paths: readonly string[]): string {
  return paths.map((path) => `\t${path}\n`).join('');
}
