import ts from 'typescript';
import { absolutePathOf, isWithin, nameOf, parentOf } from '../../fs/paths';
import { firstOf } from '../../base/wording';
import { isBuildOutput, isScript, isTypeScript } from '../file-kinds';
import type { Guarded, Withheld } from '../files';
import type { Compilation } from './compilation';
import { olderMajorOf } from './configuration';
import { describe, isForWantOf, isForWantOfHidden, missingPackages } from './diagnostics';
import type { Diagnostic } from './diagnostics';
import type { Host } from './host';
import type { Solution } from './solution';

const MAX_DIAGNOSTICS = 1000;
const MAX_NAMED = 5;
const OTHER_CODE = /\.(?:py|rs|go|java|kt|swift|rb|php|cs|c|cc|cpp|vue|svelte|astro)$/;

export interface CheckQuery extends Guarded {
  /** A file or a folder. */
  readonly path: string;
}

export interface CheckReport extends Withheld {
  readonly version: string;
  /** The configuration files that were used. */
  readonly configs: readonly string[];
  /** How many files had their types checked. */
  readonly checked: number;
  readonly diagnostics: readonly Diagnostic[];
  readonly total: number;
  /** Sentences on all that was not checked, or not as the project's own compiler would. */
  readonly caveats: readonly string[];
}

export interface ConfigSummary {
  readonly path: string;
  /** Whether `tsc` writes a `.tsbuildinfo` for it, even with `--noEmit`. */
  readonly isIncremental: boolean;
}

/** What a run of another `tsc` would take in, and what it would pass over in silence. */
export interface Coverage {
  /** The built-in checker's. */
  readonly version: string;
  /** Less those that only list others. None if they would check the types of no file asked for. */
  readonly configs: readonly ConfigSummary[];
  readonly gaps: readonly string[];
}

export class Check {
  private readonly missing: readonly string[];
  private readonly caveats = new Set<string>();

  /** @param whole The files with none hidden. */
  constructor(
    private readonly solution: Solution,
    private readonly whole: Host,
  ) {
    const { disk, host } = solution.environment;
    const manifests = disk.manifests.filter(({ folder }) =>
      host.fileExists(`${absolutePathOf(folder)}/package.json`),
    );
    this.missing = missingPackages(manifests, whole);
  }

  /** As an editor has it: a file's type errors show whatever is wrong elsewhere. */
  file(path: string): Diagnostic[] {
    const compilation = this.solution.ownerOf(path);
    const file = compilation.fileAt(path);
    if (!file) return [];
    const { program } = compilation;
    const syntax = program.getSyntacticDiagnostics(file);
    return (syntax.length > 0 ? syntax : program.getSemanticDiagnostics(file))
      .filter((diagnostic) => this.counts(diagnostic, compilation))
      .map((diagnostic) => describe(diagnostic, null));
  }

  /** As `tsc` has it. */
  report(scope: string): CheckReport {
    const { paths, scripts, withheld } = this.filesIn(scope);
    const compilations = compilationsFor(this.solution, scope);

    const found = new Map<string, Diagnostic>();
    const finished: Compilation[] = [];
    for (const compilation of compilations) {
      const { diagnostics, stoppedBy } = compilation.check((each) =>
        this.counts(each, compilation),
      );
      for (const each of ts.sortAndDeduplicateDiagnostics(diagnostics)) {
        const diagnostic = describe(each, compilation.configPath);
        // What stopped the check is worth knowing wherever it is.
        const isRelevant =
          stoppedBy ?? (!isScript(diagnostic.path) || isWithin(diagnostic.path, scope));
        if (isRelevant) found.set(JSON.stringify(diagnostic), diagnostic);
      }
      if (!stoppedBy) finished.push(compilation);
      else this.caveats.add(`Types were not checked: as with tsc, ${stoppedBy} errors come first.`);
    }

    this.noteSettings(compilations);
    this.noteUnchecked(scripts, compilations);
    this.noteOtherLanguages(paths, scope);
    return {
      version: ts.version,
      configs: compilations.flatMap(({ configPath }) => configPath ?? []),
      checked: scripts.filter((path) => finished.some((each) => checksTypesOf(path, each))).length,
      diagnostics: [...found.values()].slice(0, MAX_DIAGNOSTICS),
      total: found.size,
      caveats: [...this.caveats],
      withheld,
    };
  }

  coverage(scope: string): Coverage {
    const { paths, scripts } = this.filesIn(scope);
    const compilations = compilationsFor(this.solution, scope);
    this.noteUnchecked(scripts, compilations);
    this.noteOtherLanguages(paths, scope);
    const configs = compilations.flatMap(({ configPath, config: { options, fileNames } }) =>
      configPath && fileNames.length > 0
        ? { path: configPath, isIncremental: Boolean(options.incremental ?? options.composite) }
        : [],
    );
    const checksAny = scripts.some((path) => compilations.some((it) => checksTypesOf(path, it)));
    return { version: ts.version, configs: checksAny ? configs : [], gaps: [...this.caveats] };
  }

  private filesIn(scope: string): { paths: string[]; scripts: string[]; withheld: number } {
    const { disk, host } = this.solution.environment;
    const isFile = host.fileExists(absolutePathOf(scope));
    const inScope = isFile ? [scope] : disk.paths.filter((path) => isWithin(path, scope));
    const paths = inScope.filter((path) => host.fileExists(absolutePathOf(path)));
    return {
      paths,
      scripts: paths.filter((path) => isScript(path) && (isFile || !isBuildOutput(path))),
      withheld: inScope.filter(isScript).length - paths.filter(isScript).length,
    };
  }

  private counts(diagnostic: ts.Diagnostic, { config }: Compilation): boolean {
    if (isForWantOf(this.missing, diagnostic)) {
      this.caveats.add(
        `Dependencies are not installed (${firstOf(this.missing, MAX_NAMED)}), so code that uses them was not checked, and other errors may follow from that. Run npm install.`,
      );
      return false;
    }
    const { host } = this.solution.environment;
    if (!isForWantOfHidden(diagnostic, config.options, [host, this.whole])) return true;
    this.caveats.add("What is imported from files that the user's rules guard was not checked.");
    return false;
  }

  private noteSettings(compilations: readonly Compilation[]): void {
    const { manifests } = this.solution.environment.disk;
    for (const { configPath } of compilations) {
      const older = olderMajorOf(manifests, configPath ?? '');
      if (!older) continue;
      this.caveats.add(
        `The project asks for TypeScript ${older}. Its defaults were kept, but results may differ.`,
      );
    }
    if (compilations.some(({ configPath }) => configPath === null)) {
      this.caveats.add('No tsconfig.json covers these files, so default options were used.');
    }
  }

  private noteUnchecked(scripts: readonly string[], compilations: readonly Compilation[]): void {
    const unchecked = scripts.filter((path) => !compilations.some((it) => checksTypesOf(path, it)));
    const parsed = new Set(unchecked.filter((path) => compilations.some((it) => it.fileAt(path))));
    const outside = unchecked.filter((path) => !parsed.has(path));
    if (parsed.size > 0) {
      this.caveats.add(
        `Only syntax was checked in ${firstOf([...parsed], MAX_NAMED)}: the types of JavaScript need checkJs or // @ts-check, and no @ts-nocheck.`,
      );
    }
    if (outside.length > 0) {
      this.caveats.add(
        `Not checked, since no configuration used includes them: ${firstOf(outside, MAX_NAMED)}. A file can be checked by itself.`,
      );
    }
  }

  private noteOtherLanguages(paths: readonly string[], scope: string): void {
    const isCargo = this.solution.environment.disk.paths.some(
      (path) =>
        nameOf(path) === 'Cargo.toml' && (isWithin(path, scope) || isWithin(scope, parentOf(path))),
    );
    const extensions = new Set(paths.flatMap((path) => OTHER_CODE.exec(path)?.[0] ?? []));
    if (isCargo && extensions.delete('.rs')) {
      this.caveats.add('Rust was not checked: cargo check cannot run here.');
    }
    if (extensions.delete('.py'))
      this.caveats.add('The .py files were not checked: run ruff check.');
    if (extensions.size > 0) {
      this.caveats.add(`There is no checker here for ${[...extensions].join(', ')} files.`);
    }
  }
}

function compilationsFor(solution: Solution, scope: string): Compilation[] {
  if (!solution.environment.host.fileExists(absolutePathOf(scope)))
    return solution.startingFrom(scope);
  if (isScript(scope)) return [solution.ownerOf(scope)];
  return /[tj]sconfig.*\.json$/.test(scope) ? solution.startingFrom(parentOf(scope)) : [];
}

function checksTypesOf(path: string, compilation: Compilation): boolean {
  const { options } = compilation.config;
  const file = compilation.fileAt(path);
  if (!file || options.noCheck) return false;
  const directive = file.checkJsDirective?.enabled;
  return directive ?? (isTypeScript(path) || options.checkJs === true);
}
