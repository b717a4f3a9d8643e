import ts from 'typescript';
import { absolutePathOf, isWithin, parentOf } from '../../fs/paths';
import type { Host } from './host';
import type { Manifest } from './manifests';

/** `baseUrl` is deprecated, and many projects still have it. */
const ALIAS_OPTIONS: readonly string[] = ['paths', 'baseUrl', 'pathsBasePath'];

export function readConfiguration(
  path: string,
  host: Host,
  manifests: readonly Manifest[],
): ts.ParsedCommandLine {
  const fileName = absolutePathOf(path);
  const config = ts.parseJsonSourceFileConfigFileContent(
    ts.readJsonConfigFile(fileName, (name) => host.readFile(name)),
    { ...host, useCaseSensitiveFileNames: true },
    parentOf(fileName),
    { noEmit: true },
    fileName,
  );
  if (olderMajorOf(manifests, path)) keepOlderDefaults(config.options);
  return config;
}

/** The major version that the packages around a path ask for, if it is older than this one. */
export function olderMajorOf(manifests: readonly Manifest[], path: string): number | undefined {
  const range = manifests
    .filter(({ folder }) => isWithin(path, folder))
    .sort((one, other) => other.folder.length - one.folder.length)
    .map(({ dependencies }) => dependencies.typescript)
    .find(Boolean);
  const major = Number(/^[~^=]?(\d+)(?!.*\|)/.exec(range ?? '')?.[1]);
  return major < parseInt(ts.versionMajorMinor) ? major : undefined;
}

/** Version 6 changed these, and would find faults in a project that its own compiler accepts. */
function keepOlderDefaults(options: ts.CompilerOptions): void {
  options.ignoreDeprecations = '6.0';
  options.strict ??= false;
  options.types ??= ['*'];
  options.noUncheckedSideEffectImports ??= false;
}

/** For files that no configuration includes. They resolve aliases as the rest of the project does. */
export function defaultConfiguration(
  paths: readonly string[],
  configured: ts.CompilerOptions = {},
): ts.ParsedCommandLine {
  const options: ts.CompilerOptions = {
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleDetection: ts.ModuleDetectionKind.Force,
    jsx: ts.JsxEmit.Preserve,
    types: ['*'],
    allowJs: true,
    allowImportingTsExtensions: true,
    noUncheckedSideEffectImports: false,
    skipLibCheck: true,
    noEmit: true,
    ignoreDeprecations: '6.0',
    ...Object.fromEntries(ALIAS_OPTIONS.map((name) => [name, configured[name]])),
  };
  return { options, fileNames: paths.map(absolutePathOf), errors: [] };
}
