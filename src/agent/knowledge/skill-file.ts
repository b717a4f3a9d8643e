// Loaded on first use, as it brings a YAML parser.
import { isScalar, parseDocument } from 'yaml';
import { decodeText } from '../../fs/text';

const FRONT_MATTER = /^\s*---[ \t]*\n(?:([^]*?)\n)?---[ \t]*(?:\n|$)/;
/** As a whole file is copied from a chat. */
const FENCED = /^\s*(`{3,})\w*\n(---[^]*\n)\1\s*$/;
const NEXT_FIELD = /\n(?=[\w-]+:(?:\s|$))/;
const COMMENT = /(?<=\s)#+(?: .*)?$/gm;
/** As in `issue #12`, where YAML would start a comment. */
const NUMBER_SIGN = /[ \t]#[^\s#]/;
/** The bounds of the Agent Skills format. */
const MAX_NAME = 64;
const MAX_DESCRIPTION = 1024;

export interface SkillFile {
  /** One word, so that it can follow a slash. Empty if neither the file nor its folder gives one. */
  readonly name: string;
  /** One line. Without one in the front matter, the body's first line stands in. */
  readonly description: string;
  readonly body: string;
}

/** `null` if the bytes are not text, or hold nothing. */
export function parseSkillFile(bytes: Uint8Array, folderName: string): SkillFile | null {
  const text = decodeText(bytes)?.text.replace(/\r\n?/g, '\n').replace(FENCED, '$2');
  if (!text?.trim()) return null;
  const [header = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  const body = text.slice(header.length).trim();
  const [name, description] = [fieldOf(yaml, 'name'), fieldOf(yaml, 'description')];
  const firstLine = /[^\s#].*/.exec(body)?.[0] ?? '';
  return {
    name: (name.trim() || folderName).replace(/[\s/]+/g, '-').slice(0, MAX_NAME),
    description: (description.trim() || firstLine).replace(/\s+/g, ' ').slice(0, MAX_DESCRIPTION),
    body,
  };
}

/**
 * People write `description: Use when: …` or `argument-hint: [a] [b]`, which is not YAML, and other
 * agents accept it. So each field is parsed alone, and one that YAML would cut or refuse is plain text.
 */
function fieldOf(frontMatter: string, key: string): string {
  const own = frontMatter.split(NEXT_FIELD).find((field) => field.startsWith(`${key}:`));
  const parsed = parseDocument(own ?? frontMatter, { schema: 'failsafe' });
  const value = parsed.get(key, true);
  const isWhole = isScalar(value) && (value.type !== 'PLAIN' || !NUMBER_SIGN.test(own ?? ''));
  if (isWhole && parsed.errors.length + parsed.warnings.length === 0) return String(value.value);
  return (own ?? '')
    .slice(`${key}:`.length)
    .replace(COMMENT, '')
    .trim()
    .replace(/^[>|][+-]?\n|^(["'])([^]*)\1$/, '$2');
}
