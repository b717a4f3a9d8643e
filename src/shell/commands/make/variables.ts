// make's variables, and the expansion of text that refers to them and to its functions.
import { resolve } from 'pathe';
import { CommandError, unsupported } from '../../kernel/errors';
import type { Process } from '../../kernel/process';
import { glob } from '../../language/files';
import { wildcard } from '../regex';

export interface Variable {
  readonly value: string;
  /** It was expanded when it was set. */
  readonly isSimple: boolean;
  readonly origin: 'default' | 'environment' | 'file' | 'command line' | 'override' | 'automatic';
}

export const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? [];

export function stop(why: string): Error {
  return new CommandError(`*** ${why}.  Stop.`, 2);
}

/** What the `%` of a pattern stands for in a word, or `null` if the two do not match. */
export function stemOf(pattern: string, word: string): string | null {
  const at = pattern.indexOf('%');
  if (at < 0) return pattern === word ? '' : null;
  const [prefix, suffix] = [pattern.slice(0, at), pattern.slice(at + 1)];
  const fits =
    word.length >= pattern.length - 1 && word.startsWith(prefix) && word.endsWith(suffix);
  return fits ? word.slice(prefix.length, word.length - suffix.length) : null;
}

/** The index of the first of `marks` that stands outside any parentheses or braces. */
export function indexOutside(text: string, marks: string): number {
  for (let [at, depth] = [0, 0]; at < text.length; at++) {
    const character = text.charAt(at);
    if (depth === 0 && marks.includes(character)) return at;
    if ('({'.includes(character)) depth++;
    if (')}'.includes(character) && depth > 0) depth--;
  }
  return -1;
}

export function splitArguments(text: string, count: number): string[] {
  const at = count > 1 ? indexOutside(text, ',') : -1;
  return at < 0 ? [text] : [text.slice(0, at), ...splitArguments(text.slice(at + 1), count - 1)];
}

const eachWord = (text: string, change: (word: string) => string): string =>
  wordsOf(text).map(change).filter(Boolean).join(' ');

function patsubst(pattern: string, replacement: string, text: string): string {
  return eachWord(text, (word) => {
    const stem = stemOf(pattern, word);
    return stem === null
      ? word
      : pattern.includes('%')
        ? replacement.replace('%', () => stem)
        : replacement;
  });
}

const matchesAny = (patterns: string, word: string): boolean =>
  wordsOf(patterns).some((it) => stemOf(it, word) !== null);

/** Each takes as many arguments as it names. */
const TEXT_FUNCTIONS: Readonly<Record<string, (...args: string[]) => string>> = {
  addprefix: (prefix, text) => eachWord(text, (word) => prefix + word),
  addsuffix: (suffix, text) => eachWord(text, (word) => word + suffix),
  basename: (text) => eachWord(text, (word) => word.replace(/\.[^./]*$/, '')),
  dir: (text) => eachWord(text, (word) => word.replace(/[^/]*$/, '') || './'),
  filter: (patterns, text) => eachWord(text, (word) => (matchesAny(patterns, word) ? word : '')),
  'filter-out': (patterns, text) =>
    eachWord(text, (word) => (matchesAny(patterns, word) ? '' : word)),
  findstring: (sought, text) => (text.includes(sought) ? sought : ''),
  firstword: (text) => wordsOf(text)[0] ?? '',
  lastword: (text) => wordsOf(text).at(-1) ?? '',
  notdir: (text) => eachWord(text, (word) => word.replace(/.*\//, '')),
  patsubst,
  sort: (text) => [...new Set(wordsOf(text))].sort().join(' '),
  strip: (text) => wordsOf(text).join(' '),
  subst: (from, to, text) => text.split(from).join(to),
  suffix: (text) => eachWord(text, (word) => /\.[^./]*$/.exec(word)?.[0] ?? ''),
  word: (number, text) => wordsOf(text)[Number(number) - 1] ?? '',
  wordlist: (from, to, text) =>
    wordsOf(text)
      .slice(Number(from) - 1, Number(to))
      .join(' '),
  words: (text) => String(wordsOf(text).length),
};

const GLOBBER = {
  dotglob: false,
  globstar: false,
  hasGlobignore: false,
  hasGlobChars: (segment: string) => /[*?[]/.test(segment),
  matchPattern: (name: string, segment: string) => wildcard(segment).test(name),
};

export class Variables {
  private readonly own = new Map<string, Variable>();
  private readonly expanding = new Set<string>();

  /** @param evaluate Reads text as part of the Makefile. */
  constructor(
    private readonly process: Process,
    private readonly evaluate: (text: string) => Promise<void>,
    private readonly outer?: Variables,
  ) {}

  /** A scope within this one, as for a target or a call. */
  within(values: Readonly<Record<string, string>> = {}): Variables {
    const scope = new Variables(this.process, this.evaluate, this);
    for (const [name, value] of Object.entries(values))
      scope.own.set(name, { value, isSimple: true, origin: 'automatic' });
    return scope;
  }

  get(name: string): Variable | undefined {
    return this.own.get(name) ?? this.outer?.get(name);
  }

  names(): string[] {
    return [...this.own.keys(), ...(this.outer?.names() ?? [])];
  }

  async assign(
    name: string,
    operator: string,
    text: string,
    origin: Variable['origin'],
  ): Promise<void> {
    const known = this.get(name);
    const isFixed = known?.origin === 'command line' || known?.origin === 'override';
    if ((isFixed && origin === 'file') || (known && operator === '?=')) return;
    const isSimple = operator === '+=' ? (known?.isSimple ?? false) : operator.includes(':');
    const given =
      operator === '!='
        ? await this.shell(await this.expand(text))
        : isSimple
          ? await this.expand(text)
          : text;
    this.own.set(name, {
      value: operator === '+=' && known?.value ? `${known.value} ${given}` : given,
      isSimple,
      origin,
    });
  }

  async valueOf(name: string): Promise<string> {
    const variable = this.get(name);
    if (!variable || variable.isSimple) return variable?.value ?? '';
    if (this.expanding.has(name))
      throw stop(`Recursive variable '${name}' references itself (eventually)`);
    this.expanding.add(name);
    return this.expand(variable.value).finally(() => this.expanding.delete(name));
  }

  async expand(text: string): Promise<string> {
    await this.process.breathe();
    let [result, done] = ['', 0];
    for (let at = text.indexOf('$'); at >= 0; at = text.indexOf('$', done)) {
      result += text.slice(done, at);
      const opening = text.charAt(at + 1);
      done = at + 2;
      if (opening !== '(' && opening !== '{') {
        result += opening === '$' ? '$' : await this.valueOf(opening);
        continue;
      }
      for (let depth = 1; depth > 0; done++) {
        if (done >= text.length) throw stop('unterminated variable reference');
        depth +=
          Number(text[done] === opening) - Number(text[done] === (opening === '(' ? ')' : '}'));
      }
      result += await this.reference(text.slice(at + 2, done - 1));
    }
    return result + text.slice(done);
  }

  async paths(patterns: string): Promise<string[]> {
    return (
      await Promise.all(wordsOf(patterns).map((it) => glob(this.process.fs, it, GLOBBER)))
    ).flat();
  }

  private async reference(text: string): Promise<string> {
    const [, name, rest = ''] = /^([a-z-]+)\s+(.*)$/s.exec(text) ?? [];
    if (name) return this.call(name, rest);
    const expanded = await this.expand(text);
    const [, variable, from = '', to = ''] = /^([^:]*):([^=]*)=(.*)$/s.exec(expanded) ?? [];
    if (variable === undefined) return this.valueOf(expanded);
    const prefix = from.includes('%') ? '' : '%';
    return patsubst(prefix + from, prefix + to, await this.valueOf(variable));
  }

  private async expandAll(texts: readonly string[]): Promise<string[]> {
    const expanded: string[] = [];
    for (const text of texts) expanded.push(await this.expand(text));
    return expanded;
  }

  private async call(name: string, rest: string): Promise<string> {
    const { process } = this;
    const plain = TEXT_FUNCTIONS[name];
    if (plain) {
      const args = await this.expandAll(splitArguments(rest, plain.length));
      if (args.length < plain.length)
        throw stop(`insufficient number of arguments to function '${name}'`);
      return plain(...args);
    }
    const [first = '', second = '', third = ''] = splitArguments(rest, 3);
    switch (name) {
      case 'if':
        return this.expand((await this.expand(first)).trim() ? second : third);
      case 'and':
      case 'or': {
        let value = '';
        for (const arg of splitArguments(rest, Infinity)) {
          value = (await this.expand(arg)).trim();
          if ((value !== '') === (name === 'or')) break;
        }
        return value;
      }
      case 'foreach': {
        const results: string[] = [];
        for (const word of wordsOf(await this.expand(second)))
          results.push(await this.within({ [first.trim()]: word }).expand(third));
        return results.join(' ');
      }
      case 'call': {
        const args = await this.expandAll(splitArguments(rest, Infinity));
        return this.within(Object.fromEntries(args.entries())).valueOf(args[0]?.trim() ?? '');
      }
    }

    const text = await this.expand(rest);
    switch (name) {
      case 'wildcard':
        return (await this.paths(text)).join(' ');
      case 'abspath':
        return eachWord(text, (word) => resolve(process.cwd, word));
      case 'realpath':
        return (await Promise.all(wordsOf(text).map((it) => process.fs.find(it))))
          .flatMap((it) => it?.path ?? [])
          .join(' ');
      case 'shell':
        return this.shell(text);
      case 'origin':
        return this.get(text)?.origin ?? 'undefined';
      case 'value':
        return this.get(text)?.value ?? '';
      case 'error':
        throw stop(text);
      case 'info':
        return process.print(`${text}\n`).then(() => '');
      case 'warning':
        return process.warn(text).then(() => '');
      case 'eval':
        return this.evaluate(text).then(() => '');
      default:
        throw unsupported(`The function ${name}`);
    }
  }

  private async shell(command: string): Promise<string> {
    const { text } = await this.process.capture(['sh', '-c', command]);
    return text.replace(/\n+$/, '').replace(/\r?\n/g, ' ');
  }
}
