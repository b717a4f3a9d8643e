import type { CommandNode, ScriptNode, StatementNode, WordNode } from 'just-bash';
import { Bash } from 'just-bash/browser';

const OPENS_ARITHMETIC = /\(\(|\$\[|\$\{[^:}]{0,200}:/;
const DOLLAR = /\$[\w({*@#?!$'-]?/g;
/** How far to look for the end of `$((`. No honest sum is longer. */
const MAX_ARITHMETIC_LENGTH = 1000;
/** The fields of the syntax tree in which a `$` is harmless. */
const TEXT_FIELDS = ['value', 'pattern', 'command', 'parameter'];

export type { CommandNode, StatementNode, WordNode };
export type NodeOf<Type> = Extract<CommandNode, { type: Type }>;
export type WordPart = WordNode['parts'][number];
export type Redirection = CommandNode['redirections'][number];

/** A `;` with no command before it, unless it turns out to be quoted. */
const LONE_SEMICOLON = /(?<!\\)(;[ \t]+|[&\n][ \t]*);(?![;&])/g;

/** The syntax tree of the shell that will run the line. Throws on a syntax error. */
export function parse(line: string): ScriptNode {
  // The browser build offers its parser only through a shell.
  const shell = new Bash({ commands: [] });
  const read = (text: string): ScriptNode => shell.transform(text).ast;
  if (mayHangParser(line, read)) throw new SyntaxError('A bare $ in arithmetic');
  // The parser skips a lone `;` but refuses a lone `&&`. Inside quotes, neither matters.
  const probe = line.replace(LONE_SEMICOLON, '$1 && ');
  if (probe !== line) read(probe);
  return read(line);
}

/** Parses text that the tree leaves raw, such as an array subscript, for its expansions. */
export function parseExpansions(text: string): WordNode {
  const end = 'END_OF_RAW_TEXT';
  const { statements } = parse(`: <<${end}\n${text}\n${end}`);
  const target = statements[0]?.pipelines[0]?.commands[0]?.redirections[0]?.target;
  if (text.includes(end) || target?.type !== 'HereDoc') throw new SyntaxError('Unreadable text');
  return target.content;
}

function isEmpty(command: CommandNode): boolean {
  if (command.type === 'Subshell' || command.type === 'Group') return command.body.length === 0;
  if (command.type !== 'SimpleCommand') return false;
  return !command.name && command.assignments.length + command.redirections.length === 0;
}

/** Statements are compared with the source in this form, so that spacing does not matter. */
export const squeeze = (text = ''): string => text.replace(/[ \t]/g, '');

/**
 * Throws on what bash refuses and just-bash accepts: a dangling `&&`, an empty stage, a stray `)`,
 * and no separator after a compound command, as in `(ls) pwd`. `source` is squeezed.
 */
export function checkStatements(statements: readonly StatementNode[], source: string): void {
  statements.forEach(({ deferredError, pipelines, background, sourceText }, index) => {
    if (deferredError) throw new SyntaxError(deferredError.message);
    if (pipelines.some(({ commands }) => commands.some(isEmpty))) {
      throw new SyntaxError('A command is missing');
    }
    const next = statements[index + 1]?.sourceText;
    if (!next || background || pipelines.at(-1)?.commands.at(-1)?.type === 'SimpleCommand') return;
    if (source.includes(squeeze(sourceText) + squeeze(next))) {
      throw new SyntaxError('A separator is missing');
    }
  });
}

// The parser of just-bash 3.6 never returns from a `$` that starts nothing in arithmetic, as in
// `$((1$))`. It also makes one of its own, by cutting the end off an unclosed `$((1 + $a`.

/**
 * Whether parsing `line` might never end. Each suspect `$` is made a variable, which is safe to
 * parse, and must then turn up outside arithmetic. The obsolete `$[1]` is refused with the rest.
 */
function mayHangParser(line: string, parse: (text: string) => ScriptNode): boolean {
  if (!OPENS_ARITHMETIC.test(line.replaceAll('\\\n', ''))) return false;
  const unseen = new Set<string>();
  const probe = line.replace(DOLLAR, (found, at: number) => {
    const opens = line.startsWith('$[', at) || (line.startsWith('$((', at) && !closes(line, at));
    if (found !== '$' && !opens) return found;
    const name = `__${opens ? 'open' : 'bare'}${at}_`;
    unseen.add(name);
    return `$${name}${found.slice(1)}`;
  });
  if (unseen.size === 0) return false;

  const visit = (node: unknown, field: string): void => {
    if (typeof node === 'object' && node !== null) {
      for (const [key, child] of Object.entries(node)) visit(child, key);
    } else if (typeof node === 'string' && TEXT_FIELDS.includes(field)) {
      const names = node.match(field === 'parameter' ? /__bare\d+_/g : /__(bare|open)\d+_/g);
      names?.forEach((name) => unseen.delete(name));
    }
  };
  const tree = parse(probe);
  visit(tree, '');
  // What is in no statement's text is in a comment, unless it is in a heredoc.
  const code = tree.statements.map(({ sourceText }) => sourceText ?? probe).join('\n');
  return [...unseen].some((name) => code.includes(name) || line.includes('<<'));
}

function closes(line: string, at: number): boolean {
  const awaited: string[] = [];
  for (const character of line.slice(at, at + MAX_ARITHMETIC_LENGTH)) {
    if (character === '(') awaited.push(')');
    else if (character === '{') awaited.push('}');
    else if (character === ')' || character === '}') {
      if (awaited.pop() !== character) return false;
      if (awaited.length === 0) return true;
    }
  }
  return false;
}
