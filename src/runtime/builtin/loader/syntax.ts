import { parse, type AnyNode, type Program } from 'acorn';
import { END_OF_CALL, HELPERS, IMPORT, type Edit } from './edits.ts';

/** A syntax error has the offset at which it was found. */
export function parseSource(source: string, sourceType: 'module' | 'commonjs'): Program {
  return parse(source, { ecmaVersion: 'latest', sourceType, checkPrivateFields: false });
}

export function forEachChild(node: AnyNode, visit: (child: AnyNode) => void): void {
  for (const key in node) {
    const value: unknown = Reflect.get(node, key);
    if (isNode(value)) visit(value);
    else if (Array.isArray(value)) for (const item of value) if (isNode(item)) visit(item);
  }
}

function isNode(value: unknown): value is AnyNode {
  return typeof value === 'object' && value !== null && 'type' in value;
}

/**
 * The edits that scripts and modules both need: `import()` goes to Node's loader, also from within
 * `eval`, and each `await` keeps the asynchronous context. With `checksTime`, every loop can be ended.
 */
export function commonEdits(source: string, program: Program, checksTime = false): Edit[] {
  const edits: Edit[] = [];
  const wrappings = new Map<AnyNode, Wrapping>();

  function visit(node: AnyNode): void {
    const [own, inner] = [wrappings.get(node), wrappingOf(node, checksTime)];
    if (inner) wrappings.set(inner.child, inner);
    if (own) {
      // A name must not run into the keyword before it, as in `await[x]`.
      const space = /\w/.test(source.charAt(node.start - 1)) ? ' ' : '';
      edits.push([node.start, node.start, space + own.before]);
    }
    if (node.type === 'ImportExpression') {
      edits.push([node.start, node.start + IMPORT.length, IMPORT]);
    }
    forEachChild(node, visit);
    if (own) edits.push([node.end, node.end, own.after]);
  }

  visit(program);
  return edits;
}

interface Wrapping {
  readonly child: AnyNode;
  readonly before: string;
  readonly after: string;
}

function wrappingOf(node: AnyNode, checksTime: boolean): Wrapping | undefined {
  if (node.type === 'AwaitExpression') return call('', node.argument);
  if (node.type === 'ForOfStatement' && node.await) return call('.each', node.right);
  if (node.type === 'CallExpression' && node.arguments[0] && isEval(node.callee)) {
    return node.arguments[0].type === 'SpreadElement'
      ? undefined
      : call('.source', node.arguments[0]);
  }
  if (checksTime && /^(While|DoWhile|For(In|Of)?)Statement$/.test(node.type) && 'body' in node) {
    const child = node.body;
    if (isNode(child)) return { child, before: `{${HELPERS}.checkTime();`, after: '}' };
  }
  return undefined;
}

function call(helper: string, child: AnyNode): Wrapping {
  // A sequence's own parentheses stand outside of its node, and its value is its last part's.
  const last = child.type === 'SequenceExpression' && child.expressions.at(-1);
  return { child: last || child, before: `${HELPERS}${helper}(`, after: END_OF_CALL };
}

/** `eval` or `(0, eval)`. */
function isEval(callee: AnyNode): boolean {
  const last = callee.type === 'SequenceExpression' ? callee.expressions.at(-1) : callee;
  return last?.type === 'Identifier' && last.name === 'eval';
}
