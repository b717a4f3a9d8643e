// Reads a command's arguments as GNU's `getopt` does, for the shell, git, npm and the gate alike.
// Node's `parseArgs` and its like have no option whose value counts only when it is joined to it.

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
  const takesValue = (name: string): boolean => valued.includes(name) || attached.includes(name);
  const parsed: Argument[] = [];
  const words = args.values();

  for (const word of words) {
    if (word === '--') return { parsed, rest: [...words] };
    if (word === '-' || !word.startsWith('-')) {
      if (inOrder) return { parsed, rest: [word, ...words] };
      parsed.push({ name: '', value: word });
      continue;
    }
    for (const { name, value } of optionsIn(respell?.(word) ?? word, takesValue)) {
      parsed.push({ name, value: value ?? (valued.includes(name) ? words.next().value : value) });
    }
  }
  return { parsed };
}

/** `--name=value`, or a group of letters of which the first that takes a value takes the rest. */
function optionsIn(word: string, takesValue: (name: string) => boolean): Argument[] {
  if (word.startsWith('--')) {
    const [name = word, value] = word.split(/=(.*)/s);
    return [{ name, value }];
  }
  const flags: Argument[] = [];
  for (let at = 1; at < word.length; at++) {
    const name = `-${word.charAt(at)}`;
    if (takesValue(name)) return [...flags, { name, value: word.slice(at + 1) || undefined }];
    flags.push({ name });
  }
  return flags;
}

export function operandsOf({ parsed, rest = [] }: CommandLine): string[] {
  return [...parsed.flatMap(({ name, value = '' }) => (name ? [] : value)), ...rest];
}

/** One shell word that stands for exactly this text. */
export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** The same, but bare where that is safe, for a line that people read. */
export function shellWord(text: string): string {
  return /^[\w./@+-]+$/.test(text) ? text : quoted(text);
}
