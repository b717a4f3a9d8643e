// `ruff check` and `ruff format`, on ruff's own WebAssembly build. That build sees one text at a time
// and no path, so finding the files and their settings, and all that depends on a path, is done here.
import { initSync, PositionEncoding, Workspace, type Diagnostic } from '@astral-sh/ruff-wasm-web';
import { createTwoFilesPatch } from 'diff';
import ignore from 'ignore';
import { basename, dirname, join, relative, resolve } from 'pathe';
import picomatch from 'picomatch';
import { z } from 'zod';
import { counted } from '../../../base/wording';
import { isFolder, namesIn, readText, upwardsFrom } from '../npm/files';
import { readCommandLine, readToml, type CommandLine, type ToolHost } from './host';
import { PipError } from './pip/protocol';

const SYNTAX = {
  flags:
    '--fix --no-fix --check --diff --exit-zero --no-cache -q --quiet --force-exclude --show-fixes',
  values:
    '--select --extend-select --ignore --exclude --extend-exclude --line-length --target-version --output-format',
};
const DEFAULT_EXCLUDE =
  '.eggs .git .hg .mypy_cache .nox .ruff_cache .tox .venv __pypackages__ _build dist node_modules site-packages venv';
/** This build does not say which fixes are safe, so `--fix` makes only those that always are. */
const SAFE_FIXES = /^(E401|E703|F401|F541|I001|W292)$/;
const MAX_FIX_ROUNDS = 100;
const ERROR = 2;

const list = z.array(z.string());
const byGlob = z.record(z.string(), list).default({});
const lintSchema = z.looseObject({
  select: list.optional(),
  'extend-select': list.optional(),
  ignore: list.optional(),
  exclude: list.default([]),
  'per-file-ignores': byGlob,
  'extend-per-file-ignores': byGlob,
  isort: z.looseObject({ 'known-first-party': list.default([]) }).prefault({}),
});
const settingsSchema = z.looseObject({
  extend: z.string().optional(),
  exclude: list.default(DEFAULT_EXCLUDE.split(' ')),
  'extend-exclude': list.default([]),
  'per-file-ignores': byGlob,
  src: list.default(['.', 'src']),
  fix: z.boolean().default(false),
  'target-version': z.string().optional(),
  lint: lintSchema.prefault({}),
  format: z.looseObject({ exclude: list.default([]) }).prefault({}),
});
const pyprojectSchema = z.object({
  project: z.object({ 'requires-python': z.string().optional() }).optional(),
  tool: z.object({ ruff: settingsSchema.optional() }).optional(),
});

/** The settings of one folder and those below it. */
interface Scope {
  readonly root: string;
  readonly settings: z.infer<typeof settingsSchema>;
  /** Whether a file gave them. */
  readonly isWritten: boolean;
  /** With the command line's, as ruff takes them. */
  readonly options: {
    readonly lint: { readonly isort: { readonly 'known-first-party': string[] } };
  };
}

export function runTool([, command, ...args]: readonly string[], host: ToolHost): number {
  initSync({ module: host.part('ruff-engine') });
  try {
    if (command === 'check' || command === 'format')
      return new Run(command, readCommandLine(args, SYNTAX), host).all();
    if (!['--version', '-V', 'version'].includes(command ?? ''))
      throw new PipError('The built-in ruff has the commands check and format.');
    host.print('stdout', `ruff ${Workspace.version()}\n`);
    return 0;
  } catch (error) {
    if (!(error instanceof PipError)) throw error;
    host.print('stderr', `ruff failed\n  Cause: ${error.message}\n`);
    return ERROR;
  }
}

function matches(glob: string, root: string, path: string): boolean {
  const isMatch = picomatch(glob.replace(/^!|^\.\/|\/$/g, '') || '.', { dot: true, bash: true });
  return (isMatch(relative(root, path)) || isMatch(basename(path))) !== glob.startsWith('!');
}

class Run {
  private readonly scopes = new Map<string, Scope>();
  private readonly workspaces = new Map<string, Workspace>();

  constructor(
    private readonly command: 'check' | 'format',
    private readonly line: CommandLine,
    private readonly host: ToolHost,
  ) {}

  all(): number {
    const { line, host } = this;
    if (line.valuesOf('--output-format').some((format) => !['concise', 'full'].includes(format)))
      throw new PipError('The built-in ruff prints only the concise format.');
    if (this.command === 'check' && line.has('--diff'))
      throw new PipError("ruff check --diff is not available in Sandlark's built-in runtime.");
    const paths = (line.operands.length > 0 ? line.operands : ['.']).flatMap((operand) => {
      const path = resolve(host.cwd, operand);
      if (!host.fs.existsSync(path)) throw new PipError(`${operand}: No such file or directory`);
      const isLeftOut =
        line.has('--force-exclude') && upwardsFrom(path).some((it) => this.isExcluded(it));
      return isLeftOut ? [] : isFolder(host.fs, path) ? this.filesIn(path) : [path];
    });
    if (paths.length === 0)
      host.print('stderr', 'warning: No Python files found under the given path(s)\n');
    const files = [...new Set(paths)].sort();
    return this.command === 'check' ? this.check(files) : this.format(files);
  }

  private filesIn(folder: string): string[] {
    const { fs } = this.host;
    const ignores = upwardsFrom(folder)
      .filter((each) => fs.existsSync(join(each, '.gitignore')))
      .map((root) => ({ root, rules: ignore().add(readText(fs, join(root, '.gitignore'))) }));
    return namesIn(fs, folder).flatMap((name) => {
      const path = join(folder, name);
      // A link to a folder could lead in a circle.
      const isDirectory = fs.lstatSync(path).isDirectory();
      if (!isDirectory && !(name.endsWith('.py') && fs.existsSync(path))) return [];
      const isIgnored = ignores.some(({ root, rules }) =>
        rules.ignores(relative(root, path) + (isDirectory ? '/' : '')),
      );
      return isIgnored || this.isExcluded(path) ? [] : isDirectory ? this.filesIn(path) : [path];
    });
  }

  private isExcluded(path: string): boolean {
    const { root, settings } = this.scopeOf(dirname(path));
    const own = settings[this.command === 'check' ? 'lint' : 'format'].exclude;
    const globs = [
      ...settings.exclude,
      ...settings['extend-exclude'],
      ...own,
      ...this.listed('--exclude', '--extend-exclude'),
    ];
    return globs.some((glob) => matches(glob, root, path));
  }

  private listed(...options: string[]): string[] {
    return this.line.valuesOf(...options).flatMap((value) => value.split(','));
  }

  private scopeOf(folder: string): Scope {
    const scope = this.scopes.get(folder) ?? this.readScope(folder);
    this.scopes.set(folder, scope);
    return scope;
  }

  private readScope(folder: string): Scope {
    const { host, line } = this;
    const file = ['.ruff.toml', 'ruff.toml']
      .map((name) => join(folder, name))
      .find((it) => host.fs.existsSync(it));
    const { project, tool } = readToml(host, join(folder, 'pyproject.toml'), pyprojectSchema);
    const own = file ? readToml(host, file, settingsSchema) : tool?.ruff;
    const above = own || folder === '/' ? undefined : this.scopeOf(dirname(folder));
    if (above && (above.isWritten || !project)) return above;
    const root = own || project ? folder : host.cwd;
    const settings = own ?? settingsSchema.parse({});
    if (settings.extend)
      throw new PipError("ruff's extend setting is not available in Sandlark's built-in runtime.");

    const { lint } = settings;
    const oldest = /(?:>=|~=|==) *3\.(\d+)/.exec(project?.['requires-python'] ?? '')?.[1];
    const ownModules = settings.src
      .flatMap((source) =>
        namesIn(host.fs, join(root, source)).filter(
          (name) => name.endsWith('.py') || isFolder(host.fs, join(root, source, name)),
        ),
      )
      .map((name) => name.replace(/\.py$/, ''))
      .filter((name) => /^\w+$/.test(name));
    const isChosen = line.has('--select');
    const options = {
      ...settings,
      'target-version':
        line.valuesOf('--target-version')[0] ??
        settings['target-version'] ??
        (oldest && `py3${Math.max(7, Number(oldest))}`),
      ...(line.has('--line-length') && {
        'line-length': Number(line.valuesOf('--line-length')[0]),
      }),
      'per-file-ignores': undefined,
      lint: {
        ...lint,
        select: isChosen ? this.listed('--select') : lint.select,
        'extend-select': [
          ...(isChosen ? [] : (lint['extend-select'] ?? [])),
          ...this.listed('--extend-select'),
        ],
        ignore: [
          ...(isChosen ? [] : (lint.ignore ?? [])),
          ...this.listed('--ignore'),
          ...PATH_RULES,
        ],
        isort: {
          ...lint.isort,
          'known-first-party': [...lint.isort['known-first-party'], ...ownModules],
        },
      },
    };
    return { root, settings, options, isWritten: own !== undefined };
  }

  /** To ruff, the package that a file is in is first-party for that file. */
  private workspaceFor(path: string): Workspace {
    const { root, options } = this.scopeOf(dirname(path));
    const folders = upwardsFrom(dirname(path));
    const depth = folders.findIndex((it) => !this.host.fs.existsSync(join(it, '__init__.py')));
    const own = structuredClone(options);
    own.lint.isort['known-first-party'].push(
      ...folders
        .slice(0, depth)
        .slice(-1)
        .map((it) => basename(it)),
    );
    const json = JSON.stringify(own);
    try {
      const workspace =
        this.workspaces.get(json) ?? new Workspace(JSON.parse(json), PositionEncoding.Utf32);
      this.workspaces.set(json, workspace);
      return workspace;
    } catch (error) {
      throw new PipError(`The settings for ${root} are not valid. ${String(error)}`);
    }
  }

  private diagnose(path: string, text: string): Diagnostic[] {
    const { root, settings } = this.scopeOf(dirname(path));
    const { lint } = settings;
    const ignored = [
      settings['per-file-ignores'],
      lint['per-file-ignores'],
      lint['extend-per-file-ignores'],
    ]
      .flatMap((table) => Object.entries(table))
      .flatMap(([glob, codes]) => (matches(glob, root, path) ? codes : []));
    // In a package's own file, `__all__` may name its modules.
    if (basename(path) === '__init__.py') ignored.push('F822');
    const isIgnored = (code: string): boolean =>
      ignored.some(
        (prefix) =>
          prefix === 'ALL' ||
          (code.startsWith(prefix) && /^(\d|$)/.test(code.slice(prefix.length))),
      );
    return (this.workspaceFor(path).check(text) as Diagnostic[])
      .filter(({ code }) => !code || !/\d/.test(code) || !isIgnored(code))
      .sort(({ start_location: a }, { start_location: b }) => a.row - b.row || a.column - b.column);
  }

  private check(files: readonly string[]): number {
    const { host, line } = this;
    let [left, fixed] = [0, 0];
    for (const path of files) {
      const before = this.read(path);
      let text = before;
      let found = this.diagnose(path, text);
      const mayFix =
        (line.has('--fix') || this.scopeOf(dirname(path)).settings.fix) && !line.has('--no-fix');
      for (let round = 0; mayFix && round < MAX_FIX_ROUNDS; round++) {
        const next = withFixes(text, found, basename(path) === '__init__.py');
        if (next === text) break;
        const rest = this.diagnose(path, (text = next));
        fixed += Math.max(1, found.length - rest.length);
        found = rest;
      }
      if (text !== before) host.fs.writeFileSync(path, text);
      left += found.length;
      for (const { code, message, start_location: at } of found) {
        const label = code && /\d/.test(code) ? code : 'invalid-syntax:';
        host.print(
          'stdout',
          `${relative(host.cwd, path)}:${at.row}:${at.column}: ${label} ${message}\n`,
        );
      }
    }
    const split = fixed > 0 ? ` (${fixed} fixed, ${left} remaining)` : '';
    this.say(
      left + fixed > 0 ? `Found ${counted(left + fixed, 'error')}${split}.` : 'All checks passed!',
    );
    if (left > 0 && line.has('--fix'))
      this.say(`The built-in ruff fixes only ${SAFE_FIXES.source.replace(/\W+/g, ' ').trim()}.`);
    return left > 0 && !line.has('--exit-zero') ? 1 : 0;
  }

  private format(files: readonly string[]): number {
    const { host, line } = this;
    const onlyLooks = line.has('--check', '--diff');
    let [changed, failed] = [0, 0];
    for (const path of files) {
      const [name, before] = [relative(host.cwd, path), this.read(path)];
      const workspace = this.workspaceFor(path);
      let after: string;
      try {
        after = workspace.format(before);
      } catch (error) {
        host.print('stderr', `error: Failed to parse ${name}: ${String(error)}\n`);
        failed++;
        continue;
      }
      if (after === before) continue;
      changed++;
      if (line.has('--diff')) host.print('stdout', createTwoFilesPatch(name, name, before, after));
      else if (onlyLooks) host.print('stdout', `Would reformat: ${name}\n`);
      else host.fs.writeFileSync(path, after);
    }
    const same = files.length - changed - failed;
    const parts = [
      changed > 0 && `${counted(changed, 'file')} ${onlyLooks ? 'would be ' : ''}reformatted`,
      same > 0 && `${counted(same, 'file')} ${onlyLooks ? 'already formatted' : 'left unchanged'}`,
    ];
    if (changed + same > 0) this.say(parts.filter(Boolean).join(', '));
    return failed > 0 ? ERROR : Number(onlyLooks && changed > 0);
  }

  /** Strictly, since a file that was read wrongly must not be written back. */
  private read(path: string): string {
    try {
      return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(
        this.host.fs.readFileSync(path),
      );
    } catch {
      throw new PipError(`${relative(this.host.cwd, path)} could not be read as UTF-8.`);
    }
  }

  private say(text: string): void {
    if (!this.line.has('-q', '--quiet')) this.host.print('stdout', `${text}\n`);
  }
}

/** Rules that judge a file's path or mode, which this build would get wrong. */
const PATH_RULES = ['INP001', 'N999', 'EXE001', 'EXE002', 'A005', 'D100', 'D104'];

/** Applies the safe fixes that do not overlap. A package's own file imports names to export them. */
function withFixes(text: string, found: readonly Diagnostic[], isPackage: boolean): string {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const offsetOf = ({ row, column }: Diagnostic['start_location']): number => {
    const mark = row === 1 && text.startsWith('\ufeff') ? 1 : 0;
    const head = Array.from(lines[row - 1] ?? '').slice(0, column - 1 + mark);
    return lines.slice(0, row - 1).join('').length + head.join('').length;
  };
  let [result, done] = ['', 0];
  for (const { code, fix } of found) {
    if (!fix || !SAFE_FIXES.test(code ?? '') || (isPackage && code === 'F401')) continue;
    const edits = fix.edits.map(
      (edit) => [offsetOf(edit.location), offsetOf(edit.end_location), edit.content ?? ''] as const,
    );
    // Two deletions could empty a block between them, so a round makes only one.
    if (edits.some(([start]) => start < done) || (done > 0 && code === 'F401')) continue;
    for (const [start, end, content] of edits)
      [result, done] = [result + text.slice(done, start) + content, end];
  }
  return result + text.slice(done);
}
