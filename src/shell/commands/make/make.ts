// GNU make, for ordinary Makefiles. Files have no times here, so a target that exists counts as up
// to date only if it has no prerequisites.
import { nameOf, parentOf } from '../../../fs/paths';
import type { Command, Process } from '../../kernel/process';
import { parseOptions, type Options } from '../options';
import { ASSIGNMENT, Makefile, withoutDot, type RecipeLine, type Rule } from './makefile';
import { stemOf, stop, wordsOf, type Variables } from './variables';

const OPTIONS = `f|file|makefile= C|directory= n|dry-run|just-print s|silent|quiet k|keep-going i|ignore-errors
  B|always-make j|jobs? r|no-builtin-rules R|no-builtin-variables no-print-directory warn-undefined-variables`;

/** The options that a make hands down to those that it runs. */
const INHERITED = ['n', 's', 'k', 'i', 'B', 'no-print-directory'];

const DEFAULTS = {
  '.SHELLFLAGS': '-c',
  CC: 'cc',
  CXX: 'g++',
  MAKE: 'make',
  RM: 'rm -f',
  SHELL: '/bin/sh',
};

/** `MAKEFLAGS` as arguments. Its first word may be letters without a dash. */
function argumentsIn(flags: string): string[] {
  const words = (flags.match(/(\\.|\S)+/g) ?? []).map((word) => word.replace(/\\(.)/g, '$1'));
  return words.map((word) => word.replace(/^(?=[a-zA-Z]+$)/, '-'));
}

export const make: Command = async (caller) => {
  const own = caller.args.filter(
    (arg, index) => !(caller.args[index - 1] === '-j' && /^\d+$/.test(arg)),
  );
  const options = parseOptions(
    { name: 'make', args: [...argumentsIn(caller.env.MAKEFLAGS ?? ''), ...own] },
    OPTIONS,
  );
  const folder = await caller.fs.find(`${options.all('C').join('/') || '.'}/`);
  if (!folder) throw stop(`${options.get('C')}: No such file or directory`);
  const level = Number(caller.env.MAKELEVEL ?? 0);
  const process = caller.with(
    { cwd: folder.path, isInRecipe: true },
    level > 0 ? `make[${level}]` : 'make',
  );
  const announces = (level > 0 || options.has('C')) && !options.has('s', 'no-print-directory');
  const announce = (verb: string): Promise<void> =>
    process.print(announces ? `${process.name}: ${verb} directory '${folder.path}'\n` : '');
  await announce('Entering');
  return new Build(process, options, level).run().finally(() => announce('Leaving'));
};

class Build {
  private readonly makefile: Makefile;
  /** Whether each target that has been tried was made. */
  private readonly results = new Map<string, boolean>();
  private commandsRun = 0;

  constructor(
    private readonly process: Process,
    private options: Options,
    private readonly level: number,
  ) {
    this.makefile = new Makefile(process);
  }

  async run(): Promise<number> {
    const { process, makefile } = this;
    const goals = await this.read();
    let exitCode = 0;
    for (const goal of goals) {
      const before = this.commandsRun;
      if (!(await this.build(goal, makefile.variables, []))) exitCode = 2;
      else if (this.commandsRun === before && !this.options.has('s')) {
        const isFile =
          !makefile.isMarked('.PHONY', goal) &&
          (await this.rulesFor(goal)).some(({ recipe }) => recipe.length > 0);
        await process.print(
          `${process.name}: ${isFile ? `'${goal}' is up to date` : `Nothing to be done for '${goal}'`}.\n`,
        );
      }
      if (exitCode !== 0 && !this.options.has('k')) break;
    }
    return exitCode;
  }

  /** Reads the Makefile, and gives the goals. */
  private async read(): Promise<string[]> {
    const { process, makefile, options } = this;
    const { variables } = makefile;
    const goals = options.operands.filter((it) => !ASSIGNMENT.test(it)).map(withoutDot);
    const settings = options.operands.filter((it) => ASSIGNMENT.test(it));
    const flags = INHERITED.filter((it) => options.has(it)).map((it) =>
      it.length > 1 ? `--${it}` : `-${it}`,
    );
    const MAKEFLAGS = [
      ...flags,
      ...settings.map((it) => it.replace(/[\s\\]/g, '\\$&').replaceAll('$', '$$$$')),
    ].join(' ');
    for (const [name, value] of Object.entries(DEFAULTS))
      await variables.assign(name, '=', value, 'default');
    for (const [name, value] of Object.entries({
      ...process.env,
      SHELL: DEFAULTS.SHELL,
      MAKEFLAGS,
    }))
      await variables.assign(name, '=', value, 'environment');
    for (const [name, value] of Object.entries({
      CURDIR: process.cwd,
      MAKECMDGOALS: goals.join(' '),
      MAKELEVEL: String(this.level),
    })) {
      await variables.assign(name, '=', value, 'file');
    }
    for (const setting of settings) {
      const [, name = '', operator = '', value = ''] = ASSIGNMENT.exec(setting) ?? [];
      await variables.assign(name, operator, value, 'command line');
    }
    const files = options.has('f')
      ? options.all('f')
      : (await variables.paths('GNUmakefile makefile Makefile')).slice(0, 1);
    for (const file of files) await makefile.include(file);
    this.options = parseOptions(
      { name: 'make', args: argumentsIn(await variables.valueOf('MAKEFLAGS')) },
      OPTIONS,
    );

    if (goals.length > 0) return goals;
    const first = wordsOf(await variables.valueOf('.DEFAULT_GOAL'));
    if (first.length === 0)
      throw stop(files.length > 0 ? 'No targets' : 'No targets specified and no makefile found');
    return first;
  }

  /** The rule with the recipe comes first. */
  private async rulesFor(target: string, tried: readonly Rule[] = []): Promise<Rule[]> {
    const { rules } = this.makefile;
    const explicit = rules.filter((rule) => rule.target === target);
    const main = explicit.findLast(({ recipe }) => recipe.length > 0);
    if (main?.isDoubleColon) return explicit;
    if (main) return [main, ...explicit.filter((rule) => rule !== main)];
    if (this.makefile.isMarked('.PHONY', target)) return explicit;

    const candidates = rules.flatMap((rule) => {
      // A pattern without a slash is matched against the name alone.
      const folder = rule.target.includes('/') ? '' : target.slice(0, target.lastIndexOf('/') + 1);
      const stem =
        rule.target.includes('%') &&
        rule.recipe.length > 0 &&
        !tried.includes(rule) &&
        stemOf(rule.target, target.slice(folder.length));
      return stem ? [{ rule, folder, stem }] : [];
    });
    for (const { rule, folder, stem } of candidates.sort((a, b) => a.stem.length - b.stem.length)) {
      const fill = (name: string): string =>
        name.includes('%') ? folder + name.replace('%', () => stem) : name;
      const prerequisites = rule.prerequisites.map(fill);
      const canBeHad = async (name: string): Promise<boolean> =>
        (await this.exists(name)) || (await this.rulesFor(name, [...tried, rule])).length > 0;
      if (!(await Promise.all(prerequisites.map(canBeHad))).every(Boolean)) continue;
      return [
        {
          ...rule,
          target,
          prerequisites,
          orderOnly: rule.orderOnly.map(fill),
          stem: folder + stem,
        },
        ...explicit,
      ];
    }
    return explicit;
  }

  private async exists(path: string): Promise<boolean> {
    return (await this.process.fs.find(path).catch(() => null)) !== null;
  }

  private async build(
    target: string,
    outer: Variables,
    needing: readonly string[],
  ): Promise<boolean> {
    if (needing.includes(target)) {
      await this.process.warn(`Circular ${needing.at(-1)} <- ${target} dependency dropped.`);
      return true;
    }
    const result = this.results.get(target) ?? (await this.buildOnce(target, outer, needing));
    this.results.set(target, result);
    return result;
  }

  private async buildOnce(
    target: string,
    outer: Variables,
    needing: readonly string[],
  ): Promise<boolean> {
    const { makefile, process, options } = this;
    const rules = await this.rulesFor(target);
    const isPhony = makefile.isMarked('.PHONY', target);
    const isThere = !isPhony && (await this.exists(target));
    if (rules.length === 0 && !isThere && !isPhony) {
      await process.warn(
        `*** No rule to make target '${target}'${needing.length > 0 ? `, needed by '${needing.at(-1)}'` : ''}.  Stop.`,
      );
      return false;
    }
    const scope = outer.within();
    for (const [pattern, assignment] of makefile.targetVariables) {
      if (stemOf(pattern, target) !== null) await scope.assign(...assignment, 'file');
    }
    const prerequisites = rules.flatMap((rule) => rule.prerequisites);
    const orderOnly = rules.flatMap((rule) => rule.orderOnly);
    let isReady = true;
    for (const name of [...prerequisites, ...orderOnly]) {
      if (isReady || options.has('k'))
        isReady = (await this.build(name, scope, [...needing, target])) && isReady;
    }
    const recipe = rules
      .slice(0, rules[0]?.isDoubleColon ? undefined : 1)
      .flatMap((rule) => rule.recipe);
    if (!isReady || recipe.length === 0) return isReady;
    if (isThere && !options.has('B')) {
      if (prerequisites.length === 0) return true;
      await process.warn(`files have no times here, so '${target}' is made again`);
    }

    const all = [...new Set(prerequisites)].join(' ');
    const automatic = { '@': target, '<': prerequisites[0] ?? '', '*': rules[0]?.stem ?? '' };
    const parts = Object.entries(automatic).flatMap(
      ([name, path]) =>
        [
          [`${name}D`, parentOf(path) || '.'],
          [`${name}F`, nameOf(path)],
        ] as const,
    );
    const values = {
      ...automatic,
      ...Object.fromEntries(parts),
      '^': all,
      '?': all,
      '+': prerequisites.join(' '),
      '|': orderOnly.join(' '),
    };
    return this.follow(recipe, target, scope.within(values));
  }

  private async follow(
    recipe: readonly RecipeLine[],
    target: string,
    scope: Variables,
  ): Promise<boolean> {
    const { process, options, makefile } = this;
    const isOneShell = makefile.isMarked('.ONESHELL', target);
    const script = recipe
      .map(({ text }, index) => (index > 0 ? text.replace(/^[-@+\s]*/, '') : text))
      .join('\n');
    const commands: (RecipeLine & { marks: string })[] = [];
    for (const { text, place } of isOneShell
      ? [{ text: script, place: recipe[0]?.place ?? '' }]
      : recipe) {
      const shared = (/^[-@+\s]*/.exec(text)?.[0] ?? '') + (/\$[({]MAKE[)}]/.test(text) ? '+' : '');
      const expanded = await scope.expand(text);
      for (const line of isOneShell ? [expanded] : expanded.split(/(?<!\\)\n/)) {
        const [, marks = '', rest = ''] = /^([-@+\s]*)(.*)$/s.exec(line) ?? [];
        if (rest !== '') commands.push({ text: rest, place, marks: shared + marks });
      }
    }
    const shell = wordsOf(`${await scope.valueOf('SHELL')} ${await scope.valueOf('.SHELLFLAGS')}`);
    const env = await this.environmentOf(scope);
    for (const { text, place, marks } of commands) {
      this.commandsRun++;
      const isSilent =
        marks.includes('@') || options.has('s') || makefile.isMarked('.SILENT', target);
      if (!isSilent || options.has('n')) await process.print(`${text}\n`);
      const exitCode =
        options.has('n') && !marks.includes('+')
          ? 0
          : await process.spawn([...shell, text], { env });
      if (exitCode === 0) continue;
      const isIgnored = marks.includes('-') || options.has('i');
      await process.warn(
        `${isIgnored ? '' : '*** '}[${place}: ${target}] Error ${exitCode}${isIgnored ? ' (ignored)' : ''}`,
      );
      if (isIgnored) continue;
      const isSpoilt =
        makefile.isMarked('.DELETE_ON_ERROR', target) && !makefile.isMarked('.PHONY', target);
      if (isSpoilt && (await process.fs.find(target))?.kind === 'file')
        await process.fs.remove(target);
      return false;
    }
    return true;
  }

  private async environmentOf(scope: Variables): Promise<Record<string, string>> {
    const { exports } = this.makefile;
    const exportsAll = exports.get('') ?? this.makefile.isMarked('.EXPORT_ALL_VARIABLES', '');
    const env: Record<string, string> = {};
    for (const name of scope.names().filter((it) => /^[a-zA-Z_]\w*$/.test(it) && it !== 'SHELL')) {
      const { origin } = scope.get(name) ?? {};
      const inherited = this.process.env[name];
      const isImplied =
        inherited !== undefined ||
        origin === 'command line' ||
        name === 'MAKEFLAGS' ||
        (exportsAll && origin === 'file');
      if (!(exports.get(name) ?? isImplied)) continue;
      env[name] =
        origin === 'environment' && name !== 'MAKEFLAGS' && inherited !== undefined
          ? inherited
          : await scope.valueOf(name);
    }
    return { ...env, MAKELEVEL: String(this.level + 1) };
  }
}
