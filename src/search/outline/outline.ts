import type { SyntaxNode, Tree } from '@lezer/common';
import type { Definition, Source } from '../source';
import { languageOf } from './languages';
import type { Kind } from './rules';

/** A longer file is generated, and would take seconds to parse. */
const MAX_PARSED_LENGTH = 1_500_000;
/** Lines longer than this on average are minified, and their names mean nothing. */
const MINIFIED_LINE_LENGTH = 1000;

const CALLABLE: readonly Kind[] = ['function', 'method'];
const CLASS_LIKE: readonly Kind[] = ['class', 'struct', 'interface', 'impl'];
const VALUES: readonly Kind[] = ['constant', 'variable', 'property'];

export function isGenerated(text: string): boolean {
  if (text.length > MAX_PARSED_LENGTH) return true;
  let end = 0;
  for (let lines = Math.floor(text.length / MINIFIED_LINE_LENGTH); lines > 1; lines--) {
    end = text.indexOf('\n', end) + 1;
    if (end === 0) return true;
  }
  return false;
}

/** `null` for a generated file, or one of a language that has no parser here. */
export async function parse(path: string, text: string): Promise<Tree | null> {
  const language = languageOf(path);
  return language && !isGenerated(text) ? (await language.parser()).parse(text) : null;
}

/** What a file defines, outer before inner, less the local variables. */
export async function outlineOf(source: Source): Promise<readonly Definition[]> {
  return (source.definitions ??= await definitionsIn(source.path, source.text ?? ''));
}

async function definitionsIn(path: string, text: string): Promise<Definition[]> {
  const rules = languageOf(path)?.rules ?? {};
  const textOf = ({ from, to }: SyntaxNode): string => text.slice(from, to);
  const definitions: Definition[] = [];
  let open: Definition[] = [];

  (await parse(path, text))?.iterate({
    enter(cursor) {
      const rule = rules[cursor.name];
      if (!rule) return;
      const { node } = cursor;
      open = open.filter(({ to }) => to > node.from);
      const holder = open.findLast(({ from }) => from <= node.from);
      const all = rule(node, textOf);

      for (const { name: nameNode, kind, owner, to = node.to } of all) {
        const name = textOf(nameNode);
        const isLocal = VALUES.includes(kind) && holder && CALLABLE.includes(holder.kind);
        // `const parse = function parse() {}` defines one thing.
        const isRepeat = holder?.name === name && node.name.endsWith('Expression');
        if (!name || isLocal || isRepeat) continue;
        const isMethod = kind === 'function' && holder && CLASS_LIKE.includes(holder.kind);
        const definition: Definition = {
          name,
          fullName: [holder?.fullName, owner, name].filter(Boolean).join('.'),
          kind: isMethod ? 'method' : kind,
          at: nameNode.from,
          from: all.length > 1 ? nameNode.from : node.from,
          to,
        };
        definitions.push(definition);
        if (kind !== 'selector') open.push(definition);
      }
    },
  });
  return definitions;
}

/** The full name of the innermost definition around an offset. */
export function enclosingName(outline: readonly Definition[], offset: number): string | undefined {
  return outline.findLast(({ kind, from, to, at, name }) => {
    if (offset < from || offset >= to || kind === 'selector') return false;
    // A value counts only for what is written inside it, such as the body of `memo(() => …)`.
    return !VALUES.includes(kind) || offset > at + name.length;
  })?.fullName;
}
