import ts from 'typescript';
import { absolutePathOf, parentOf, PROJECT_ROOT } from '../../fs/paths';
import type { Place } from '../places';
import { pathOf, type Host } from './host';
import type { Manifest } from './manifests';

/** An error of the whole configuration is placed at that file's start. */
export interface Diagnostic extends Place {
  readonly length: number;
  /** As in `TS2322`. */
  readonly code: number;
  readonly message: string;
}

/** "Cannot find module", and the like for types, JSX runtimes and base configurations. */
const NOT_FOUND = [2307, 2664, 2688, 2792, 2875, 2882, 6053, 7016];
/** Globals such as `process` and `describe`, and JSX's elements, which come from `@types`. */
const UNKNOWN_GLOBAL = [2503, 2580, 2581, 2582, 2591, 2592, 2593, 7026];
/** A parameter, or a part of one, that "implicitly has an 'any' type". */
const UNTYPED_PARAMETER = [7006, 7019, 7031];

export function describe(diagnostic: ts.Diagnostic, configPath: string | null): Diagnostic {
  const { file, start = 0, length = 0, code } = diagnostic;
  const { line, character } = file?.getLineAndCharacterOfPosition(start) ?? {
    line: 0,
    character: 0,
  };
  return {
    path: file ? pathOf(file.fileName) : (configPath ?? ''),
    line: line + 1,
    column: character + 1,
    length,
    code,
    message: messageOf(diagnostic),
  };
}

function messageOf({ messageText }: ts.Diagnostic): string {
  return ts.flattenDiagnosticMessageText(messageText, '\n');
}

function specifierOf(diagnostic: ts.Diagnostic): string | undefined {
  return NOT_FOUND.includes(diagnostic.code)
    ? /'([^']+)'/.exec(messageOf(diagnostic))?.[1]
    : undefined;
}

/** The dependencies that the project declares and that are not in `node_modules`. */
export function missingPackages(manifests: readonly Manifest[], host: Host): string[] {
  function isInstalled(name: string, folder: string): boolean {
    if (host.directoryExists(`${folder}/node_modules/${name}`)) return true;
    return folder !== PROJECT_ROOT && isInstalled(name, parentOf(folder));
  }
  const missing = manifests.flatMap(({ folder, dependencies }) =>
    Object.keys(dependencies).filter((name) => !isInstalled(name, absolutePathOf(folder))),
  );
  return [...new Set(missing)];
}

/** Whether installing these packages would be the cure. */
export function isForWantOf(missing: readonly string[], diagnostic: ts.Diagnostic): boolean {
  if (missing.length === 0) return false;
  if (UNKNOWN_GLOBAL.includes(diagnostic.code)) {
    return missing.some((name) => name.startsWith('@types/'));
  }
  if (UNTYPED_PARAMETER.includes(diagnostic.code)) return isInCallback(diagnostic);
  const isBundlerMissing = missing.some((name) => /^(vite|next|astro|react-scripts)$/.test(name));
  const specifier = specifierOf(diagnostic);
  if (!specifier) return isBundlerMissing && messageOf(diagnostic).includes("type 'ImportMeta'");
  // It is the bundler's types that declare styles and images as modules.
  if (/^[./].*\.(?![cm]?[jt]sx?$|json$)\w+(\?\w+)?$/.test(specifier)) return isBundlerMissing;

  const name = /^(?:@[^/]+\/)?[^/:]+/.exec(specifier)?.[0] ?? specifier;
  const types = `@types/${name.replace(/^@(.+)\//, '$1__')}`;
  return missing.includes(name) || missing.includes(types);
}

/** A callback's parameters take their types from what it is given to, which may be a package. */
function isInCallback({ file, start = 0 }: ts.Diagnostic): boolean {
  const owner = file && ts.findAncestor(ts.getTouchingPropertyName(file, start), ts.isFunctionLike);
  if (!owner || ts.isFunctionDeclaration(owner) || ts.isClassLike(owner.parent)) return false;
  return !ts.isVariableDeclaration(owner.parent) || owner.parent.type !== undefined;
}

/** Whether it is an import that fails only because the file that it leads to is hidden. */
export function isForWantOfHidden(
  diagnostic: ts.Diagnostic,
  options: ts.CompilerOptions,
  hosts: readonly [hiding: Host, whole: Host],
): boolean {
  const specifier = specifierOf(diagnostic);
  const importer = diagnostic.file?.fileName;
  if (!specifier || !importer) return false;
  const [hiding, whole] = hosts.map(
    (host) => ts.resolveModuleName(specifier, importer, options, host).resolvedModule,
  );
  return !hiding && whole !== undefined;
}
