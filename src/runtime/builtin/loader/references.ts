import type { AnyNode, Identifier, Pattern, Program } from 'acorn';
import { forEachChild } from './syntax.ts';

interface Scope {
  readonly parent?: Scope;
  /** Whether `var` stops here. */
  readonly isFunction: boolean;
  readonly names: Set<string>;
}

export interface Reference {
  readonly node: Identifier;
  /** What a replacement must take care of. */
  readonly role: 'value' | 'shorthand' | 'callee' | 'leading-callee';
}

export interface Findings {
  /** The uses of the watched names that no inner declaration shadows. */
  readonly references: Reference[];
  /** Each `import.meta`. */
  readonly metas: AnyNode[];
  hasTopLevelAwait: boolean;
}

/** Walks a module once, to find all that must change for it to run as a function. */
export function findReferences(program: Program, watched: ReadonlySet<string>): Findings {
  const findings: Findings = { references: [], metas: [], hasTopLevelAwait: false };
  const uses: [Reference, Scope][] = [];
  const statementStarts = new Set<number>();
  let functionDepth = 0;

  const inner = (parent: Scope, isFunction = false): Scope => ({
    parent,
    isFunction,
    names: new Set(),
  });

  function declare(scope: Scope, pattern: Pattern | null | undefined): void {
    for (const name of namesIn(pattern)) if (watched.has(name)) scope.names.add(name);
  }

  function use(node: AnyNode, scope: Scope, role: Reference['role']): void {
    if (node.type !== 'Identifier') visit(node, scope);
    else if (watched.has(node.name)) uses.push([{ node, role }, scope]);
  }

  function visit(node: AnyNode, scope: Scope): void {
    switch (node.type) {
      case 'Identifier': {
        use(node, scope, 'value');
        return;
      }
      case 'Literal':
      case 'ImportDeclaration':
      case 'ExportAllDeclaration':
      case 'ExportSpecifier':
      case 'BreakStatement':
      case 'ContinueStatement':
        return;
      case 'LabeledStatement': {
        visit(node.body, scope);
        return;
      }
      case 'MetaProperty':
        if (node.meta.name === 'import') findings.metas.push(node);
        return;
      case 'MemberExpression':
        if (node.computed) visit(node.property, scope);
        visit(node.object, scope);
        return;
      case 'Property':
      case 'PropertyDefinition':
      case 'MethodDefinition':
        if (node.computed) visit(node.key, scope);
        if (node.value)
          use(node.value, scope, 'shorthand' in node && node.shorthand ? 'shorthand' : 'value');
        return;
      case 'CallExpression':
      case 'TaggedTemplateExpression': {
        const [callee, ...args] =
          node.type === 'CallExpression'
            ? [node.callee, ...node.arguments]
            : [node.tag, node.quasi];
        use(callee, scope, statementStarts.has(callee.start) ? 'leading-callee' : 'callee');
        args.forEach((arg) => visit(arg, scope));
        return;
      }
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression': {
        const own = inner(scope, true);
        declare(node.type === 'FunctionDeclaration' ? scope : own, node.id);
        for (const parameter of node.params) declare(own, parameter);
        functionDepth++;
        for (const parameter of node.params) visit(parameter, own);
        visit(node.body, inner(own, true));
        functionDepth--;
        return;
      }
      case 'ClassDeclaration':
        declare(scope, node.id);
        break;
      case 'ClassExpression':
      case 'CatchClause':
        scope = inner(scope);
        declare(scope, node.type === 'CatchClause' ? node.param : node.id);
        break;
      case 'VariableDeclaration': {
        let home = scope;
        while (node.kind === 'var' && !home.isFunction && home.parent) home = home.parent;
        for (const { id } of node.declarations) declare(home, id);
        if (node.kind === 'await using' && functionDepth === 0) findings.hasTopLevelAwait = true;
        break;
      }
      case 'SwitchStatement': {
        const cases = inner(scope);
        visit(node.discriminant, scope);
        node.cases.forEach((branch) => visit(branch, cases));
        return;
      }
      case 'ForOfStatement':
      case 'ForInStatement':
      case 'ForStatement':
      case 'BlockStatement':
      case 'StaticBlock':
        if ('await' in node && node.await && functionDepth === 0) findings.hasTopLevelAwait = true;
        scope = inner(scope, node.type === 'StaticBlock');
        break;
      case 'AwaitExpression':
        if (functionDepth === 0) findings.hasTopLevelAwait = true;
        break;
      case 'ExpressionStatement':
        statementStarts.add(node.start);
        break;
      default:
    }
    forEachChild(node, (child) => visit(child, scope));
  }

  visit(program, { isFunction: true, names: new Set() });
  for (const [reference, scope] of uses) {
    if (!isDeclared(reference.node.name, scope)) findings.references.push(reference);
  }
  return findings;
}

/** The names that a pattern binds. */
export function namesIn(pattern: Pattern | null | undefined): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) =>
        namesIn(part.type === 'Property' ? part.value : part),
      );
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    case 'RestElement':
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

function isDeclared(name: string, scope: Scope | undefined): boolean {
  return scope !== undefined && (scope.names.has(name) || isDeclared(name, scope.parent));
}
