// A shell template. An argument is never written into it: the line first assigns each to a
// variable, and the template reads those. No quote in a value can so become syntax.
import { quoted } from '../../base/quoting';
import { messageOf } from '../../base/errors';
import { nameOf } from '../../fs/paths';
import {
  literalOf,
  type CommandNode,
  type SimpleCommand,
  type Statement,
  type Word,
} from '../../shell/language/syntax';
import { checkStatements, parse, squeeze } from '../gate/classify/syntax';
import { fill, textOf, type Arguments } from './placeholders';

/** They run or evaluate any of their arguments. */
const EVALUATORS = /^(eval|source|\.|let|declare|typeset|local|alias|unset|read)$/;
/** Each runs the command that follows its own options. */
const WRAPPERS = /^(command|env|exec|time|timeout|xargs)$/;
const WRAPPER_OPTION = /^(-|\d|\w+=|\{\}$)/;
/** Each takes code after these options or else, as code or as a file of it, its first operand. */
const INTERPRETERS: readonly (readonly [program: RegExp, option: RegExp])[] = [
  [/^(ba|z|da)?sh$/, /^-\w*c$/],
  [/^node$/, /^(-e|-p|-pe|--eval|--print)$/],
  [/^sed$/, /^(-\w*e|--expression)$/],
  [/^(awk|jq|yq)$/, /^-f$/],
  [/^npx$/, /^(-c|--call)$/],
];
/** Their options that take values, with how many. */
const VALUED = new Map(Object.entries({ '-v': 1, '-F': 1, '--arg': 2, '--argjson': 2 }));

/** Stands for a placeholder while the template is parsed. */
const MARK = /SANDLARK(\d+)MARK/g;

const AS_CODE = 'where its value would be run as code. Pass it to that code as an argument';

interface Place {
  readonly quoting: 'none' | 'single' | 'double';
  /** Whether a value that starts with a dash would be read as an option. */
  readonly mayBeOption: boolean;
}

/** @param isListed Whether the schema lists the values that a parameter may have. */
export function shellLine(
  template: string,
  values: Arguments,
  isListed: (name: string) => boolean,
): string {
  const places = placesIn(template);
  const assignments = new Set<string>();
  const line = fill(template, (name, offset) => {
    const place = places.get(offset);
    // It is in a comment.
    if (!place) return '';
    const value = values.get(name) ?? [];
    const words = (Array.isArray(value) ? value : [value]).map(textOf);
    for (const word of words) checkWord(name, word, place.mayBeOption && !isListed(name));

    const variable = `arg_${name}`;
    const list = words.map(quoted).join(' ');
    assignments.add(Array.isArray(value) ? `${variable}=(${list})` : `${variable}=${list}`);
    const each = Array.isArray(value) ? `[${place.quoting === 'none' ? '@' : '*'}]` : '';
    const expansion = `\${${variable}${each}}`;
    if (place.quoting === 'double') return expansion;
    return place.quoting === 'single' ? `'"${expansion}"'` : `"${expansion}"`;
  });
  return [...assignments, line].join('\n');
}

function checkWord(name: string, word: string, mayBeOption: boolean): void {
  if (word.includes('\0')) throw new Error(`${name} holds a NUL, which no command can be given.`);
  if (mayBeOption && /^--?[a-z]/i.test(word)) {
    throw new Error(`${name} starts with a dash, and would be read as an option. Nothing ran.`);
  }
}

/** Where each placeholder stands, by its offset. Throws if one stands where it would be code. */
function placesIn(template: string): Map<number, Place> {
  const names = new Map<number, string>();
  const marked = fill(template, (name, offset) => {
    names.set(offset, name);
    return `SANDLARK${offset}MARK`;
  });
  const places = new Map<number, Place>();
  const optionPlaces = new Set<number>();

  function refuse(node: unknown, where: string): void {
    const [offset] = marksIn(node);
    if (offset === undefined) return;
    throw new Error(`{{${names.get(offset) ?? ''}}} stands ${where}.`);
  }

  function visit(node: unknown, quoting: Place['quoting']): void {
    if (typeof node !== 'object' || !node) return;
    const type = 'type' in node ? String(node.type) : '';
    if (isCommand(node)) {
      refuse(codeIn(node), AS_CODE);
      refuse(node.args.map(hostIn), 'in the host of a URL, which must be written out');
      for (const offset of optionPlacesIn(node)) optionPlaces.add(offset);
    } else if (isPipeline(node)) {
      refuse(codePipedIn(node.commands), AS_CODE);
    } else if (/^(Arith|CStyleFor|Conditional)/.test(type)) {
      refuse(node, 'in arithmetic or [[ ]], where its value would be evaluated');
    } else if (type === 'ParameterExpansion' || ('quoted' in node && node.quoted === true)) {
      refuse(node, 'in ${ } or a quoted here-document, where it cannot be filled in');
    } else if (type === 'Literal' || type === 'SingleQuoted' || type === 'Glob') {
      for (const offset of marksIn(node)) {
        const mayBeOption = optionPlaces.has(offset);
        places.set(offset, { quoting: type === 'SingleQuoted' ? 'single' : quoting, mayBeOption });
      }
    }
    const isQuote = type === 'DoubleQuoted' || type === 'HereDoc';
    const inner = isQuote ? 'double' : type === 'Script' ? 'none' : quoting;
    for (const child of Object.values(node)) visit(child, inner);
  }

  visit(syntaxOf(marked), 'none');
  return places;
}

function syntaxOf(line: string): unknown {
  try {
    const script = parse(line);
    checkStatements(script.statements, squeeze(line));
    return script;
  } catch (cause) {
    throw new Error(`The command cannot be parsed: ${messageOf(cause)}`, { cause });
  }
}

function isCommand(node: object): node is SimpleCommand {
  return 'type' in node && node.type === 'SimpleCommand';
}

function isPipeline(node: object): node is Statement['pipelines'][number] {
  return 'type' in node && node.type === 'Pipeline';
}

function marksIn(node: unknown): number[] {
  return [...JSON.stringify(node).matchAll(MARK)].map(([, offset]) => Number(offset));
}

function hostIn(word: Word): string {
  return /^https?:\/\/[^/?#]*/i.exec(literalOf(word) ?? '')?.[0] ?? '';
}

/** The placeholders that start a word, before any `--`. */
function optionPlacesIn({ args }: SimpleCommand): number[] {
  const end = args.findIndex((word) => literalOf(word) === '--');
  const startsWithMark = (word: Word): boolean =>
    (literalOf({ parts: word.parts.slice(0, 1) }) ?? '').search(MARK) === 0;
  return (end === -1 ? args : args.slice(0, end))
    .filter(startsWithMark)
    .flatMap((word) => marksIn(word).slice(0, 1));
}

// The parts of a command that some program would run as code, however well they are quoted.

/** The words that are a program's name or its code, and the input of one that has no other code. */
function codeIn(command: SimpleCommand): unknown[] {
  const { words, readsCode } = analyse(command);
  return readsCode ? [words, command.redirections] : words;
}

/** The stages whose output a later one runs, as in `… | sh`. */
function codePipedIn(stages: readonly CommandNode[]): CommandNode[] {
  const runner = stages.findLastIndex(
    (stage) => stage.type === 'SimpleCommand' && analyse(stage).readsCode,
  );
  return stages.slice(0, Math.max(runner, 0));
}

function analyse({ name, args }: SimpleCommand): { words: unknown[]; readsCode: boolean } {
  const all = [name, ...args];
  const texts = all.map((word) => literalOf(word) ?? '');
  const textAt = (index: number): string => texts[index] ?? '';

  let start = 0;
  while (WRAPPERS.test(nameOf(textAt(start)))) {
    do start++;
    while (WRAPPER_OPTION.test(textAt(start)));
  }
  const program = nameOf(textAt(start));
  if (EVALUATORS.test(program)) return { words: all, readsCode: false };
  const option = INTERPRETERS.find(([pattern]) => pattern.test(program))?.[1];
  if (!option) return { words: [all[start]], readsCode: false };

  const given = all.filter((_, index) => {
    const [flag = '', value] = textAt(index).split('=');
    const isJoined = value !== undefined && option.test(flag);
    return index > start && (isJoined || option.test(textAt(index - 1)));
  });
  if (given.length > 0) return { words: given, readsCode: false };

  let operand = start + 1;
  while (textAt(operand).startsWith('-')) operand += 1 + (VALUED.get(textAt(operand)) ?? 0);
  return { words: [all[operand]], readsCode: operand >= all.length };
}
