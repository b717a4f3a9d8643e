import type { TextFormat } from '../../fs/text';
import type { Mode } from '../../settings/rules';

export const MODE_NAMES: Record<Mode, string> = { manual: 'Manual', edits: 'Edits', full: 'Full' };

/** "1 file", "2,000 files". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return counted(bytes, 'byte');
  if (bytes >= 999_950_000) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatEncoding({ encoding, bom }: TextFormat): string {
  return `${encoding.toUpperCase()}${bom ? ' with BOM' : ''}`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 59_950) return `${(Math.max(0, milliseconds) / 1000).toFixed(1)}s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** Characters that draw nothing, pass for a space, or move other text about. */
const HIDDEN = /(?! )[\p{Cc}\p{Cf}\p{Z}\u115f\u1160\u3164\uffa0]/gu;

const ESCAPES: Partial<Record<string, string>> = { '\n': '↵', '\t': '⇥', '\r': '␍' };

/** The characters that `reveal` would spell out, each once. */
export function hiddenIn(text: string, keep = ''): string[] {
  return [...new Set(text.match(HIDDEN))].filter((character) => !keep.includes(character));
}

/** The text with every hidden character spelled out, but for those in `keep`. */
export function reveal(text: string, keep = ''): string {
  return text.replace(HIDDEN, (character) => {
    if (keep.includes(character)) return character;
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return ESCAPES[character] ?? `⟨U+${code}⟩`;
  });
}
