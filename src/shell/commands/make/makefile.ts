// Reads a Makefile into its variables and rules.
import { toText } from '../../../base/utf8';
import { unsupported } from '../../kernel/errors';
import type { Process } from '../../kernel/process';
import { indexOutside, splitArguments, stemOf, stop, Variables, wordsOf } from './variables';

export interface RecipeLine {
  readonly text: string;
  /** As in `Makefile:3`. */
  readonly place: string;
}

export interface Rule {
  /** It holds a `%` in a pattern rule. */
  readonly target: string;
  readonly prerequisites: readonly string[];
  readonly orderOnly: readonly string[];
  /** The targets of one line share it. */
  readonly recipe: RecipeLine[];
  readonly stem: string;
  readonly isDoubleColon: boolean;
}

export type Assignment = readonly [name: string, operator: string, value: string];

export const ASSIGNMENT = /^((?:[^\s:=+?!$]|\$[({][^)}]*[)}])+)\s*(::=|[:+?!]?=)\s*(.*)$/s;

/** Each would change what is made, and would otherwise pass for a plain target or variable. */
const MISSING =
  /^(\.SECONDEXPANSION|\.DEFAULT|\.IGNORE|\.RECIPEPREFIX|VPATH|vpath|undefine|private|load)\b(?!_)/;

export class Makefile {
  readonly variables: Variables;
  readonly rules: Rule[] = [];
  /** By the target, or the pattern, that they are for. */
  readonly targetVariables: (readonly [string, Assignment])[] = [];
  /** `export` and `unexport`, by name. The empty name stands for all. */
  readonly exports = new Map<string, boolean>();
  private recipe: RecipeLine[] | null = null;

  constructor(private readonly process: Process) {
    this.variables = new Variables(process, (text) => this.evaluate(text, 'eval'));
  }

  async include(path: string): Promise<void> {
    const bytes = await this.process.read(path, 2);
    await this.variables.assign('MAKEFILE_LIST', '+=', path, 'file');
    await this.evaluate(
      toText(bytes)
        .replace(/^\ufeff/, '')
        .replaceAll('\r\n', '\n'),
      path,
    );
  }

  /** Whether a special target, such as `.PHONY`, names this one. */
  isMarked(special: string, target: string): boolean {
    return this.rules.some(
      (rule) =>
        rule.target === special &&
        (rule.prerequisites.includes(target) ||
          (special !== '.PHONY' && rule.prerequisites.length === 0)),
    );
  }

  private async evaluate(source: string, file: string): Promise<void> {
    const lines = source.split('\n');
    /** For each open conditional: whether its branch is being read, is yet to be found, or is past. */
    const branches: ('taken' | 'sought' | 'past')[] = [];
    for (let at = 0; at < lines.length; at++) {
      const place = `${file}:${at + 1}`;
      let raw = lines[at] ?? '';
      while (/(?<!\\)(\\\\)*\\$/.test(raw) && at + 1 < lines.length) raw += `\n${lines[++at]}`;
      const isActive = branches.every((it) => it === 'taken');
      if (raw.startsWith('\t') && this.recipe) {
        if (isActive) this.recipe.push({ text: raw.slice(1).replaceAll('\n\t', '\n'), place });
        continue;
      }
      const line = withoutComment(raw.replace(/\s*\\\n\s*/g, ' ')).trimStart();
      const [, isElse, condition, operand = ''] =
        /^(else\b\s*)?(?:(ifn?eq|ifn?def)\b\s*(.*))?\s*$/.exec(line) ?? [];
      if (isElse || condition) {
        const before = isElse ? branches.pop() : isActive ? 'sought' : 'past';
        const holds =
          before === 'sought' && (!condition || (await this.holds(condition, operand.trim())));
        branches.push(holds ? 'taken' : before === 'sought' ? 'sought' : 'past');
      } else if (line.trim() === 'endif') branches.pop();
      else if (/^define\s/.test(line)) {
        const end = lines.findIndex((it, index) => index > at && /^\s*endef\b/.test(it));
        if (end < 0) throw stop(`${place}: missing 'endef', unterminated 'define'`);
        const [, name = '', operator = '='] =
          /^define\s+([^\s:=+?]+)\s*([:+?]?=)?/.exec(line) ?? [];
        if (isActive)
          await this.variables.assign(name, operator, lines.slice(at + 1, end).join('\n'), 'file');
        at = end;
      } else if (isActive && line.trim() !== '') await this.statement(line, place);
    }
    if (branches.length > 0) throw stop(`${file}: missing 'endif'`);
  }

  private async holds(condition: string, operand: string): Promise<boolean> {
    const { variables } = this;
    const isNegated = condition.startsWith('ifn');
    if (condition.endsWith('def'))
      return Boolean(variables.get(await variables.expand(operand))?.value) !== isNegated;
    const quoted = /^(["'])(.*?)\1\s+(["'])(.*)\3$/.exec(operand);
    const [left = '', right] = quoted
      ? [quoted[2], quoted[4]]
      : splitArguments(operand.slice(1, -1), 2);
    if (right === undefined) throw stop('invalid syntax in conditional');
    return (
      ((await variables.expand(left.trimEnd())) === (await variables.expand(right.trimStart()))) !==
      isNegated
    );
  }

  private async statement(line: string, place: string): Promise<void> {
    const { variables } = this;
    this.recipe = null;
    const [, directive = '', rest = line] =
      /^(export|unexport|override|[-s]?include)(?:\s+(?![:+?!]?=|:)|$)(.*)/s.exec(line) ?? [];
    const missing = MISSING.exec(rest);
    if (missing) throw unsupported(`${place}: ${missing[0]}`);
    const [, written, operator = '', value = ''] = ASSIGNMENT.exec(rest) ?? [];
    if (written) {
      const name = await variables.expand(written);
      await variables.assign(name, operator, value, directive === 'override' ? 'override' : 'file');
      if (directive === 'export') this.exports.set(name, true);
    } else if (directive.endsWith('export')) {
      for (const name of rest.trim() ? wordsOf(await variables.expand(rest)) : [''])
        this.exports.set(name, directive === 'export');
    } else if (directive.endsWith('include')) {
      for (const pattern of wordsOf(await variables.expand(rest))) {
        const paths = await variables.paths(pattern);
        for (const path of paths.length > 0 || directive !== 'include' ? paths : [pattern])
          await this.include(path);
      }
    } else if (indexOutside(line, ':') >= 0) await this.rule(line, place);
    else if ((await variables.expand(line)).trim() !== '')
      throw stop(`${place}: missing separator`);
  }

  private async rule(line: string, place: string): Promise<void> {
    const { variables } = this;
    const colon = indexOutside(line, ':');
    const targets = wordsOf(await variables.expand(line.slice(0, colon))).map(withoutDot);
    const isDoubleColon = line.charAt(colon + 1) === ':';
    const rest = line.slice(colon + (isDoubleColon ? 2 : 1)).trimStart();
    const [, name, operator = '', value = ''] =
      ASSIGNMENT.exec(rest.replace(/^export\s+/, '')) ?? [];
    if (name) {
      if (/^export\s/.test(rest)) this.exports.set(name, true);
      for (const target of targets) this.targetVariables.push([target, [name, operator, value]]);
      return;
    }
    const semicolon = indexOutside(rest, ';');
    const recipe = (this.recipe =
      semicolon < 0 ? [] : [{ text: rest.slice(semicolon + 1).trimStart(), place }]);
    const expanded = await variables.expand(semicolon < 0 ? rest : rest.slice(0, semicolon));
    const [, pattern = '', needed = '', ordered = ''] =
      /^(?:([^:]*%[^:]*):)?([^|]*)\|?(.*)$/s.exec(expanded) ?? [];
    for (const target of targets) {
      if (
        /^\.[a-z]+\.[a-z]+$/.test(target) &&
        needed.trim() === '' &&
        !this.isMarked('.PHONY', target)
      ) {
        throw unsupported(`${place}: The suffix rule ${target}`);
      }
      const stem = (pattern && stemOf(pattern.trim(), target)) ?? '';
      const namesIn = async (text: string): Promise<string[]> => {
        const words = wordsOf(pattern ? text.replaceAll('%', () => stem) : text);
        const found = await Promise.all(
          words.map((it) => (/[*?[]/.test(it) ? variables.paths(it) : Promise.resolve([]))),
        );
        return words.flatMap((word, at) => (found[at]?.length ? found[at] : word)).map(withoutDot);
      };
      this.rules.push({
        target,
        prerequisites: await namesIn(needed),
        orderOnly: await namesIn(ordered),
        recipe,
        stem,
        isDoubleColon,
      });
      if (!/^\.[^/]*$|%/.test(target) && !variables.get('.DEFAULT_GOAL')?.value)
        await variables.assign('.DEFAULT_GOAL', ':=', target, 'file');
    }
  }
}

export const withoutDot = (name: string): string => name.replace(/^\.\/(?=.)/, '');

function withoutComment(line: string): string {
  const at = indexOutside(line.replaceAll('\\#', '__'), '#');
  return (at < 0 ? line : line.slice(0, at)).replaceAll('\\#', '#');
}
