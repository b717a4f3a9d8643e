// Turns a program's sources into running code, and remembers enough to tell where that code stood.
import { RUNTIME_URL } from '../abi';
import type { KernelClient } from '../process/kernel-client';
import type { Library } from '../process/library';
import { codedError, isCallable, isObject, type Callable } from '../process/values';
import { nativeSitesOf, sitesBelow, type Position } from './call-sites';
import { applyEdits, offsetBefore, type Edit } from './edits';
import type { TransformedModule } from './module-transform';
import type { RewrittenScript } from './rewrite-script';

const { eval: evaluateGlobally } = realm;

/** A line that may need an edit. Type comments are full of `import(`, so those are passed over. */
const NEEDS_EDITS = /\b(await|import\s*\()/g;
const IN_COMMENT = /^\s*(\/\/|\/?\*)(?!.*\*\/)/;
const LINE_END = /\r\n?|[\n\u2028\u2029]/g;

export interface Source {
  readonly name: string;
  readonly text: string;
  readonly edits: readonly Edit[];
  readonly lineOffset?: number;
  readonly columnOffset?: number;
}

interface Evaluated extends Source {
  lineStarts?: readonly number[];
}

export class Scripts {
  /** By the address under which the engine knows them. */
  private readonly evaluated = new Map<string, Evaluated>();
  /** What a script of `vm` calls as it starts, with its declarations. */
  enter: (declared: object) => unknown = () => undefined;
  /** When the running script's `timeout` is up, and how long that was. */
  limit: { readonly due: number; readonly ms: number } | undefined;

  constructor(
    private readonly kernel: KernelClient,
    private readonly library: Library,
  ) {}

  evaluateBuiltin(id: string, code: string): Callable {
    return functionIn(evaluateGlobally(`${code}\n//# sourceURL=node:${id}`));
  }

  /**
   * Evaluates an edited source between `head`, which gets a line of its own, and `tail`. Each of
   * `scopes` stands in front of the global scope, the last one nearest.
   */
  evaluate(
    source: Source,
    [head, tail]: readonly [string, string],
    scopes: readonly object[] = [],
    self?: unknown,
  ): unknown {
    // An address ends at white space or a quote.
    const address = `${source.name.replace(/[\s'"]/g, '_')}#${this.evaluated.size}`;
    this.evaluated.set(address, source);
    const body = applyEdits(source.text, source.edits).replace(/^#!/, '//');
    const code = `${head}\n${body}\n${tail}\n//# sourceURL=${address}`;
    if (scopes.length === 0) return evaluateGlobally(code);

    const withs = scopes.map((_, index) => `with (arguments[0][${index}])`).join(' ');
    const runner = `(function () { ${withs} return eval(arguments[1]); })`;
    const run = functionIn(evaluateGlobally(`${runner}\n//# sourceURL=${RUNTIME_URL}`));
    return run.call(self, scopes, code);
  }

  /** The edits of a script or a function's body. One that does not parse is left to the engine. */
  editsOf(text: string): readonly Edit[] {
    return needsEdits(text) ? (this.analyseScript(text)?.edits ?? []) : [];
  }

  rewritten(text: string): string {
    return applyEdits(text, this.editsOf(text));
  }

  analyseScript(text: string, checksTime = false): RewrittenScript | undefined {
    try {
      return this.remembered(checksTime ? 'timed' : 'script', text, () =>
        this.library.load('parser').rewriteScript(text, checksTime),
      );
    } catch (error) {
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  /** A syntax error has its offset as `pos`. */
  analyseModule(text: string): TransformedModule {
    return this.remembered('module', text, () => this.library.load('parser').transformModule(text));
  }

  /** The names that a CommonJS module seems to export, and the modules that it passes on. */
  exportsOf(text: string): { exports: string[]; reexports: string[] } {
    return this.remembered('exports', text, () => {
      try {
        return this.library.load('parser').findExports(text);
      } catch {
        return { exports: [], reexports: [] };
      }
    });
  }

  /** Throws the engine's own error if a script, or with `parameters` a function's body, is broken. */
  checkSyntax(text: string, parameters?: readonly string[]): void {
    const code = text.replace(/^#!/, '//');
    if (parameters) evaluateGlobally(`(function (${parameters.join()}) {${code}\n})`);
    else {
      // Nothing of it runs, and what it declares stays in this function.
      const check: unknown = evaluateGlobally(
        '(function () { eval("throw null;" + arguments[0]); })',
      );
      try {
        functionIn(check)(code);
      } catch (error) {
        if (error !== null) throw error as SyntaxError;
      }
    }
  }

  /** The offset of a script's first syntax error. The engine does not tell it for evaluated code. */
  offsetOfError(text: string): number | undefined {
    try {
      this.library.load('parser').rewriteScript(text);
      return undefined;
    } catch (error) {
      return isObject(error) && 'pos' in error ? Number(error.pos) : undefined;
    }
  }

  checkTime(): void {
    if (!this.limit || performance.now() < this.limit.due) return;
    const message = `Script execution timed out after ${this.limit.ms}ms`;
    throw codedError('ERR_SCRIPT_EXECUTION_TIMEOUT', message);
  }

  /** Where a place in evaluated code stood in its source. */
  positionOf(address: string, line: number, column: number): Position | undefined {
    const source = this.evaluated.get(address);
    if (!source) return undefined;
    const { name, text, edits, lineOffset = 0, columnOffset = 0 } = source;
    // The head took the first line.
    const index = Math.max(0, line - 2);
    if (edits.length > 0) {
      source.lineStarts ??= lineStartsOf(applyEdits(text, edits));
      const offset = offsetBefore(text, edits, (source.lineStarts[index] ?? 0) + column - 1);
      column = offset - text.lastIndexOf('\n', offset - 1);
    }
    return {
      name,
      line: index + 1 + lineOffset,
      column: column + (index === 0 ? columnOffset : 0),
      sourceLine: () => text.split(LINE_END, index + 1)[index] ?? '',
    };
  }

  /** The name of the nearest source on the stack that is a program's. */
  callerName(): string | undefined {
    return sitesBelow(Error.stackTraceLimit || 10)
      .map((site) => site.getFileName())
      .find((name) => name && !name.startsWith('node:'));
  }

  /**
   * Whether an error is a bug of the runtime's: it arose in our own code, and is neither one of the
   * errors that Node documents nor a syntax error in the program.
   */
  isFault(error: unknown): boolean {
    if (!(error instanceof TypeError || error instanceof ReferenceError)) return false;
    const [top] = nativeSitesOf(error);
    return (
      !('code' in error) && top?.getScriptNameOrSourceURL() === RUNTIME_URL && !isRaised(error)
    );
  }

  /** The kernel keeps each analysis for later processes. */
  private remembered<Analysis>(kind: string, text: string, analyse: () => Analysis): Analysis {
    // The engine hashes only the length of a long string, so the kernel compares few of them.
    const key = `${kind} ${text}`;
    const known = this.kernel.call('recall', key);
    if (known) return JSON.parse(new TextDecoder().decode(known)) as Analysis;
    const analysis = analyse();
    this.kernel.notify('remember', key, new TextEncoder().encode(JSON.stringify(analysis)));
    return analysis;
  }
}

/** What the engine says when code is wrong, as against what our code raises on purpose. */
function isRaised({ message }: Error): boolean {
  return !/^Cannot (read|set|destructure) propert|is not (a function|defined|iterable)$/.test(
    message,
  );
}

function needsEdits(text: string): boolean {
  for (const { index } of text.matchAll(NEEDS_EDITS)) {
    const before = text.slice(text.lastIndexOf('\n', index) + 1, index);
    if (!IN_COMMENT.test(before)) return true;
  }
  return false;
}

function lineStartsOf(text: string): number[] {
  return [0, ...Array.from(text.matchAll(LINE_END), ({ index, 0: end }) => index + end.length)];
}

export function functionIn(value: unknown): Callable {
  if (isCallable(value)) return value;
  throw new SyntaxError('Unexpected end of input');
}

/** The lines above a report of an error: its file, its line, and a caret under its place. */
export function arrowAt(name: string, text: string, offset: number): string {
  const before = text.slice(0, offset).split(LINE_END);
  const start = before.at(-1) ?? '';
  const line = start + (/.*/.exec(text.slice(offset))?.[0] ?? '');
  return `${name}:${before.length}\n${line}\n${start.replace(/[^\t]/g, ' ')}^\n`;
}
