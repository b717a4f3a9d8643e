// How a message names files and commands. The message box writes these, and the agent reads them.

/** An `@` that starts a word, so not an email address, then a quoted or a bare path. */
const MENTION = /(?<![^\s([])@(?:"((?:[^"\\]|\\["\\])+)"|([^\s"]+))/g;
const UNFINISHED_MENTION = /(?<![^\s([])@(?:"([^"\n]*)|([^\s"]*))$/;
const TRAILING_PUNCTUATION = /[.,;:!?)\]'。，、]$/;
const LINE_RANGE = /^(.+?)(?::|#L)([1-9]\d*)(?:-L?([1-9]\d*))?$/;

export interface Mention {
  readonly path: string;
  readonly lines?: { readonly first: number; readonly last: number };
}

export interface TypedCommand {
  readonly name: string;
  readonly rest: string;
}

/** The mentions that name something, in order. A sentence's punctuation is not part of a path. */
export function mentionsIn(text: string, exists: (path: string) => boolean): Mention[] {
  return [...text.matchAll(MENTION)].flatMap(([, quoted, bare = '']): Mention[] => {
    for (let path = quoted?.replace(/\\(.)/g, '$1') ?? bare; path; path = path.slice(0, -1)) {
      if (exists(path)) return [{ path }];
      const [, file, first, last = first] = LINE_RANGE.exec(path) ?? [];
      if (file && exists(file))
        return [{ path: file, lines: { first: Number(first), last: Number(last) } }];
      if (!TRAILING_PUNCTUATION.test(path)) break;
    }
    return [];
  });
}

export function mentionOf(path: string): string {
  return /[\s"]/.test(path) ? `@"${path.replace(/["\\]/g, '\\$&')}"` : `@${path}`;
}

/** Text that the user did not write, such that none of its `@` signs attaches a file. */
export function withoutMentions(text: string): string {
  return text.replace(/(?<![^\s([])@/g, '\\@');
}

/** Markdown less its fenced blocks and its code spans, where an `@` or a tag is only quoted. */
export function withoutCode(markdown: string): string {
  return markdown
    .replace(/^[ \t]*(`{3,}|~{3,})[^`\n]*\n[^]*?(?:^[ \t]*\1|(?![^]))/gm, '')
    .replace(/(?<!`)(`{1,3})(?!`)[^\n]*?\1/g, ' ');
}

/** The mention that is being typed at the end of `text`. */
export function unfinishedMention(text: string): { start: number; query: string } | null {
  const match = UNFINISHED_MENTION.exec(text);
  return match && { start: match.index, query: match[1] ?? match[2] ?? '' };
}

/** The `/name` that a message starts with, and the rest. A path such as `/src/a.ts` is not one. */
export function commandIn(text: string): TypedCommand | null {
  const [, name, rest = ''] = /^\/([^\s/]+)(?:\s+([^]*))?$/.exec(text.trim()) ?? [];
  return name ? { name, rest } : null;
}
