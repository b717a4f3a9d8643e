import ts from 'typescript';
import { absolutePathOf, isWithin, ownerOf } from '../../fs/paths';
import { isScript } from '../file-kinds';
import type { Place } from '../places';
import type { Occurrence, Role } from '../usages';
import type { Compilation } from './compilation';
import { pathOf } from './host';
import type { Solution } from './solution';

/** Of a name such as `value` there can be hundreds, and each takes a search. */
const MAX_NAMESAKES = 8;

export interface Declared extends Place {
  /** As in `method Cart.total`. */
  readonly title: string;
}

/** One symbol, and all that refers to it. */
export interface Referred {
  readonly declared: Declared;
  readonly occurrences: readonly Occurrence[];
}

export interface Namesakes {
  readonly symbols: readonly Referred[];
  /** How many more symbols have the name. */
  readonly more: number;
}

interface Use {
  readonly compilation: Compilation;
  readonly path: string;
  readonly offset: number;
}

/** A symbol, and the identifiers of one name that stand for it. */
interface Target {
  readonly declared: Declared;
  readonly isLocal: boolean;
  readonly holder: string;
  readonly name: string;
  /** Where to search from: its declaration, then the identifiers. */
  readonly uses: Use[];
}

/** The symbols of a name that the files within `scope` declare or use. */
export function referencesByName(
  solution: Solution,
  { name, holder, scope }: { name: string; holder?: string; scope: string },
): Namesakes {
  if (isScript(scope)) solution.ownerOf(scope);
  const held = targetsNamed(solution, name).filter(
    (target) =>
      (!holder || target.holder === holder) &&
      target.uses.some(({ path }) => isWithin(path, scope)),
  );
  // Parameters and local variables count only if nothing else has the name.
  const shared = held.filter(({ isLocal }) => !isLocal);
  const wanted = shared.length > 0 ? shared : held;
  return {
    symbols: wanted.slice(0, MAX_NAMESAKES).map(referencesTo),
    more: Math.max(0, wanted.length - MAX_NAMESAKES),
  };
}

export function referencesAt(solution: Solution, place: Place): Referred | undefined {
  const here = targetAt(solution, place);
  if (!here) return undefined;
  const named = here.isLocal ? [] : targetsNamed(solution, here.name);
  const elsewhere = named.find(({ declared }) => keyOf(declared) === keyOf(here.declared));
  return referencesTo({ ...here, uses: [...(elsewhere?.uses ?? []), ...here.uses] });
}

export function declarationAt(solution: Solution, place: Place): Declared | undefined {
  const position = positionOf(solution, place);
  if (!position) return undefined;
  const target = targetOf(...position);
  if (target) return target.declared;
  // An import may name a file that is no script, such as a style sheet.
  const file = definitionAt(...position)?.fileName;
  return file ? { path: pathOf(file), line: 1, column: 1, title: 'file' } : undefined;
}

function targetAt(solution: Solution, place: Place): Target | undefined {
  const position = positionOf(solution, place);
  return position && targetOf(...position);
}

function positionOf(
  solution: Solution,
  { path, line, column }: Place,
): [Compilation, ts.SourceFile, offset: number] | undefined {
  const compilation = solution.ownerOf(path);
  const file = compilation.fileAt(path);
  const lineStart = file?.getLineStarts()[line - 1];
  return file && lineStart !== undefined ? [compilation, file, lineStart + column - 1] : undefined;
}

function targetsNamed(solution: Solution, name: string): Target[] {
  const targets = new Map<string, Target>();
  for (const compilation of solution.all()) {
    for (const file of compilation.program.getSourceFiles().toSorted(byFileName)) {
      if (!isOwn(file.fileName) || !file.text.includes(name)) continue;
      for (const node of namesIn(file, name)) {
        const target = targetOf(compilation, file, node.getStart());
        if (!target) continue;
        const known = targets.get(keyOf(target.declared));
        if (known) known.uses.push(...target.uses);
        else targets.set(keyOf(target.declared), target);
      }
    }
  }
  return [...targets.values()];
}

function byFileName(a: ts.SourceFile, b: ts.SourceFile): number {
  return a.fileName < b.fileName ? -1 : 1;
}

function keyOf({ path, line, column }: Place): string {
  return `${path}:${line}:${column}`;
}

function isOwn(fileName: string): boolean {
  return pathOf(fileName) !== fileName && ownerOf(pathOf(fileName)) === 'tree';
}

function namesIn(file: ts.SourceFile, name: string): ts.Node[] {
  const nodes: ts.Node[] = [];
  (function visit(node: ts.Node): void {
    if (ts.isMemberName(node) && node.text.replace('#', '') === name) nodes.push(node);
    node.forEachChild(visit);
  })(file);
  return nodes;
}

function targetOf(
  compilation: Compilation,
  file: ts.SourceFile,
  offset: number,
): Target | undefined {
  const definition = definitionAt(compilation, file, offset);
  const home = definition && compilation.program.getSourceFile(definition.fileName);
  if (!definition || !home) return undefined;
  const { fileName, textSpan, kind, name } = definition;
  // A module has none, whatever TypeScript's own types say.
  const containerName = definition.containerName || '';
  const { line, character } = home.getLineAndCharacterOfPosition(textSpan.start);
  const holder = /^[\w$.]+$/.test(containerName) ? `${containerName}.` : '';
  const path = pathOf(fileName);
  const isLocal = isInFunction(ts.getTouchingPropertyName(home, textSpan.start));
  return {
    declared: {
      path,
      line: line + 1,
      column: character + 1,
      title: `${isLocal ? kind : kind.replace('local ', '')} ${holder}${name}`.trim(),
    },
    isLocal,
    holder: containerName.slice(containerName.lastIndexOf('.') + 1),
    name,
    uses: [
      { compilation, path, offset: textSpan.start },
      { compilation, path: pathOf(file.fileName), offset },
    ],
  };
}

/** TypeScript's own kinds will not do: it calls the class in `module.exports = class A {}` local. */
function isInFunction(name: ts.Node): boolean {
  // An import's path leads to the file itself, which has no parent.
  if (ts.isSourceFile(name)) return false;
  const { parent } = name;
  const isMember =
    ts.isClassElement(parent) ||
    ts.isTypeElement(parent) ||
    ts.isObjectLiteralElement(parent) ||
    ts.isPropertyAccessExpression(parent) ||
    ts.isParameterPropertyDeclaration(parent, parent.parent);
  return !isMember && ts.findAncestor(parent.parent, ts.isFunctionLike) !== undefined;
}

/** The first declaration of the symbol behind any aliases, so that overloads are one symbol. */
function definitionAt(
  { service, program }: Compilation,
  file: ts.SourceFile,
  offset: number,
): ts.DefinitionInfo | undefined {
  const checker = program.getTypeChecker();
  const own = checker.getSymbolAtLocation(ts.getTouchingPropertyName(file, offset));
  const symbol = own && own.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(own) : own;
  const name = ts.getNameOfDeclaration(symbol?.declarations?.[0]);
  const [found] = name
    ? (service.getDefinitionAtPosition(name.getSourceFile().fileName, name.getStart()) ?? [])
    : [];
  return found ?? service.getDefinitionAtPosition(file.fileName, offset)?.[0];
}

/**
 * A search from the declaration follows every alias, but not `module.exports = { name }`. So any use
 * that it did not reach starts another.
 */
function referencesTo({ declared, uses }: Target): Referred {
  const found = new Map<string, Occurrence>();
  const reached = new Set<string>();
  for (const { compilation, path: from, offset: start } of uses) {
    const { service, program, configPath } = compilation;
    const mark = (path: string, offset: number): string => `${configPath ?? ''}:${path}:${offset}`;
    if (reached.has(mark(from, start)) || !compilation.fileAt(from)) continue;
    reached.add(mark(from, start));

    const symbols = service.findReferences(absolutePathOf(from), start) ?? [];
    for (const { fileName, textSpan } of symbols.flatMap(({ references }) => references)) {
      const file = program.getSourceFile(fileName);
      if (!file || !isOwn(fileName)) continue;
      const [path, offset] = [pathOf(fileName), textSpan.start];
      const role = roleOf(ts.getTouchingPropertyName(file, offset));
      reached.add(mark(path, offset));
      if (role) found.set(`${path}:${offset}`, { path, offset, length: textSpan.length, role });
    }
  }
  const occurrences = [...found.values()].sort((a, b) =>
    a.path === b.path ? a.offset - b.offset : a.path < b.path ? -1 : 1,
  );
  return { declared, occurrences };
}

/** `null` for a mention in a comment's link. */
function roleOf(node: ts.Node): Role | null {
  const { parent } = node;
  if (ts.findAncestor(node, ts.isJSDocLinkLike)) return null;
  if (ts.findAncestor(node, isImport)) return 'import';
  if (ts.isExportSpecifier(parent) || ts.isExportAssignment(parent)) return 'export';

  const callee = ts.isPropertyAccessExpression(parent) && parent.name === node ? parent : node;
  const call = callee.parent;
  if (ts.isCallOrNewExpression(call) && call.expression === callee) return 'call';
  if (ts.isJsxOpeningLikeElement(call) || ts.isTaggedTemplateExpression(call)) return 'call';
  return isDeclaring(parent) && parent.name === node ? 'definition' : 'use';
}

function isImport(node: ts.Node): boolean | 'quit' {
  if (ts.isImportDeclaration(node) || ts.isImportEqualsDeclaration(node)) return true;
  if (!ts.isVariableDeclaration(node)) return ts.isStatement(node) ? 'quit' : false;
  return /^(require|await import)\(/.test(node.initializer?.getText() ?? '');
}

function isDeclaring(node: ts.Node): node is ts.NamedDeclaration {
  return (
    ts.isDeclarationStatement(node) ||
    ts.isVariableDeclaration(node) ||
    ts.isClassExpression(node) ||
    ts.isFunctionExpression(node) ||
    ts.isParameter(node) ||
    ts.isClassElement(node) ||
    ts.isTypeElement(node) ||
    ts.isEnumMember(node)
  );
}
