// An ES module becomes a generator function. Its first step hands over a getter for each export,
// which is what keeps bindings live and lets cycles link. Its second step runs the module's body.
import type { ExportDefaultDeclaration, Identifier, ImportAttribute, Literal } from 'acorn';
import { IMPORT, sortEdits, type Edit } from './edits';
import { findReferences, namesIn, type Reference } from './references';
import { commonEdits, parseSource } from './syntax';

const [BINDINGS, DEFAULT, EXPORT] = ['$imported', '$default', '$export'];

export interface Request {
  readonly specifier: string;
  readonly attributes: Readonly<Record<string, string>>;
}

/** An export of a requested module, or with `null` its whole namespace. */
export interface Imported {
  /** The place of the request among the module's. */
  readonly request: number;
  readonly name: string | null;
  /** Where the source names it. */
  readonly offset: number;
}

export interface TransformedModule {
  /** Around the edited source, these make `function* (bindings, import, receiveExports)`. */
  readonly head: string;
  readonly tail: string;
  readonly edits: readonly Edit[];
  readonly isAsync: boolean;
  readonly requests: readonly Request[];
  /** By local name. The bindings have a getter for each, and `import.meta` as `$meta`. */
  readonly imports: readonly (readonly [string, Imported])[];
  readonly reexports: readonly (readonly [string, Imported])[];
  readonly stars: readonly number[];
}

export function transformModule(source: string): TransformedModule {
  const program = parseSource(source, 'module');
  const requests: Request[] = [];
  const places = new Map<string, number>();
  const imports = new Map<string, Imported>();
  const reexports = new Map<string, Imported>();
  const locals = new Map<string, string>();
  const stars: number[] = [];
  const edits = commonEdits(source, program);

  function requestOf(from: Literal, given: readonly ImportAttribute[]): number {
    const attributes = Object.fromEntries(
      given.map(({ key, value }) => [nameOf(key), nameOf(value)]),
    );
    const request = { specifier: nameOf(from), attributes };
    const key = JSON.stringify(request);
    const place = places.get(key) ?? requests.push(request) - 1;
    places.set(key, place);
    return place;
  }

  for (const node of program.body) {
    const removal: Edit = [node.start, node.end, ';'];
    if (node.type === 'ImportDeclaration') {
      const request = requestOf(node.source, node.attributes);
      for (const part of node.specifiers) {
        const whole = part.type === 'ImportDefaultSpecifier' ? 'default' : null;
        imports.set(part.local.name, {
          request,
          name: 'imported' in part ? nameOf(part.imported) : whole,
          offset: part.start,
        });
      }
      edits.push(removal);
    } else if (node.type === 'ExportAllDeclaration') {
      const request = requestOf(node.source, node.attributes);
      if (node.exported)
        reexports.set(nameOf(node.exported), { request, name: null, offset: node.start });
      else stars.push(request);
      edits.push(removal);
    } else if (node.type === 'ExportDefaultDeclaration') {
      locals.set('default', exportDefault(node, source, edits));
    } else if (node.type === 'ExportNamedDeclaration' && node.declaration) {
      const { declaration } = node;
      const patterns = 'id' in declaration ? [declaration] : declaration.declarations;
      for (const name of patterns.flatMap(({ id }) => namesIn(id))) locals.set(name, name);
      edits.push(blank(node.start, declaration.start));
    } else if (node.type === 'ExportNamedDeclaration') {
      const request = node.source ? requestOf(node.source, node.attributes) : undefined;
      for (const { local, exported } of node.specifiers) {
        if (request === undefined) locals.set(nameOf(exported), nameOf(local));
        else reexports.set(nameOf(exported), { request, name: nameOf(local), offset: local.start });
      }
      edits.push(removal);
    }
  }

  const getters: string[] = [];
  for (const [exported, local] of locals) {
    const imported = imports.get(local);
    if (imported) reexports.set(exported, imported);
    else getters.push(`[${JSON.stringify(exported)},()=>${local}]`);
  }

  const findings = findReferences(program, new Set(imports.keys()));
  for (const reference of findings.references) edits.push(rewrite(reference));
  for (const { start, end } of findings.metas) edits.push([start, end, `${BINDINGS}.$meta`]);

  const isAsync = findings.hasTopLevelAwait;
  const signature = `${isAsync ? 'async ' : ''}function*(${BINDINGS},${IMPORT},${EXPORT})`;
  return {
    head: `(${signature}{'use strict';yield ${EXPORT}([${getters.join()}]);`,
    tail: '})',
    edits: sortEdits(edits),
    isAsync,
    requests,
    imports: [...imports],
    reexports: [...reexports],
    stars,
  };
}

/** Gives the local name of the default export. */
function exportDefault(node: ExportDefaultDeclaration, source: string, edits: Edit[]): string {
  const { declaration, start, end } = node;
  const isDeclaration =
    declaration.type === 'FunctionDeclaration' || declaration.type === 'ClassDeclaration';
  if (isDeclaration && declaration.id) {
    edits.push(blank(start, declaration.start));
    return declaration.id.name;
  }
  if (declaration.type === 'FunctionDeclaration') {
    // It stays a declaration, since a module in a cycle may call it before this one has run.
    const parameters = source.indexOf('(', declaration.start);
    const naming = `;Object.defineProperty(${DEFAULT},'name',{value:'default'});`;
    edits.push([start, declaration.start, naming]);
    edits.push([parameters, parameters, ` ${DEFAULT}`]);
    return DEFAULT;
  }
  const keywordsEnd = source.indexOf('default', start) + 'default'.length;
  edits.push([start, keywordsEnd, `;const{default:${DEFAULT}}={default:`]);
  edits.push([source[end - 1] === ';' ? end - 1 : end, end, '};']);
  return DEFAULT;
}

function rewrite({ node: { name, start, end }, role }: Reference): Edit {
  const member = `${BINDINGS}.${name}`;
  const texts = {
    value: member,
    shorthand: `${name}:${member}`,
    // A call must not get the bindings as its `this`, nor continue a line that lacks a semicolon.
    callee: `(0,${member})`,
    'leading-callee': `0,(0,${member})`,
  };
  return [start, end, texts[role]];
}

function blank(start: number, end: number): Edit {
  return [start, end, ';'];
}

function nameOf(node: Identifier | Literal): string {
  return node.type === 'Identifier' ? node.name : String(node.value);
}
