// Reads a command's arguments as GNU's `getopt` does, for the shell, git, npm and the gate alike.
// `parseArgs` is given one word at a time. Given them all, it would take the word after `sed -i` for
// its value, read on past a first operand, and end the options at the second dash of `wget -qO-`.
import { parseArgs } from '@pkgjs/parseargs';

/** Options are named as they are written: `-o`, `--output`. Any that is not named is a flag. */
export interface Grammar {
  /** Options that take a value, joined to them or as the next word. */
  readonly valued: readonly string[];
  /** Options that take a value only if it is joined to them, as in `sed -i.bak`. */
  readonly attached?: readonly string[];
  /** The first operand ends the options, as it does for a command that runs another. */
  readonly inOrder?: boolean;
  /** Gives the usual form of a word that a command lets people write in a way of its own. */
  readonly respell?: (word: string) => string;
}

export interface Argument {
  /** An option's, or empty for an operand. */
  readonly name: string;
  /** Absent for a flag, and for an option whose value is missing. */
  readonly value?: string;
}

export interface CommandLine {
  /** Options and operands in the order given, until the options end. */
  readonly parsed: readonly Argument[];
  /** The words after that, if they do end. */
  readonly rest?: string[];
}

export function readCommandLine(args: readonly string[], grammar: Grammar): CommandLine {
  const { valued, attached = [], inOrder, respell } = grammar;
  const letters = [...valued, ...attached].flatMap((name) => /^-([^-])$/.exec(name)?.[1] ?? []);
  const parsed: Argument[] = [];
  const words = args.values();

  for (const word of words) {
    if (word === '--') return { parsed, rest: [...words] };
    if (word === '-' || !word.startsWith('-')) {
      if (inOrder) return { parsed, rest: [word, ...words] };
      parsed.push({ name: '', value: word });
      continue;
    }
    for (const { name, value } of optionsIn(respell?.(word) ?? word, letters)) {
      parsed.push({ name, value: value ?? (valued.includes(name) ? words.next().value : value) });
    }
  }
  return { parsed };
}

/** `--name=value`, or a group of letters, in which the first of `letters` takes the rest as its value. */
function optionsIn(word: string, letters: readonly string[]): Argument[] {
  // An empty name is short for every long one, and the gate must see it as that.
  if (word.startsWith('--=')) return [{ name: '--', value: word.slice('--='.length) }];
  const options = Object.fromEntries(letters.map((name) => [name, { type: 'string' } as const]));
  const { tokens } = parseArgs({ args: [word], options, strict: false, tokens: true });
  return tokens.flatMap((token) => {
    if (token.kind === 'option') return { name: token.rawName, value: token.value };
    // What follows a dash within a group comes back as operands.
    return token.kind === 'positional' ? optionsIn(token.value, letters) : { name: '--' };
  });
}

export function operandsOf({ parsed, rest = [] }: CommandLine): string[] {
  return [...parsed.flatMap(({ name, value = '' }) => (name ? [] : value)), ...rest];
}
