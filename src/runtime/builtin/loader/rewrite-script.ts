import type { AnyNode } from 'acorn';
import { sortEdits, type Edit } from './edits.ts';
import { namesIn } from './references.ts';
import { commonEdits, forEachChild, parseSource } from './syntax.ts';

export interface RewrittenScript {
  readonly edits: readonly Edit[];
  readonly isStrict: boolean;
  /** What it declares at its top level, which outlives it if `vm` runs it. */
  readonly variables: readonly string[];
  readonly functions: readonly string[];
  readonly lexicals: readonly string[];
}

export function rewriteScript(source: string, checksTime = false): RewrittenScript {
  const program = parseSource(source, 'commonjs');
  const [variables, functions, lexicals] = [
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
  ];
  let isStrict = false;

  function findVariables(node: AnyNode): void {
    if (node.type === 'VariableDeclaration' && node.kind === 'var') {
      for (const name of node.declarations.flatMap(({ id }) => namesIn(id))) variables.add(name);
    } else if (!/Function|Class|Expression/.test(node.type)) forEachChild(node, findVariables);
  }

  for (const node of program.body) {
    if (node.type === 'ExpressionStatement') isStrict ||= node.directive === 'use strict';
    else if (node.type === 'FunctionDeclaration') functions.add(node.id.name);
    else if (node.type === 'ClassDeclaration') lexicals.add(node.id.name);
    else if (node.type === 'VariableDeclaration' && node.kind !== 'var') {
      for (const name of node.declarations.flatMap(({ id }) => namesIn(id))) lexicals.add(name);
    } else findVariables(node);
  }
  return {
    edits: sortEdits(commonEdits(source, program, checksTime)),
    isStrict,
    variables: [...variables],
    functions: [...functions],
    lexicals: [...lexicals],
  };
}
