// The modules that `build/shell-assets.ts` makes.

declare module 'virtual:shell-programs' {
  const addresses: Readonly<Record<string, string>>;
  export default addresses;
}

declare module 'patched:jq' {
  interface Jq {
    readonly FS: {
      mkdirTree(path: string): void;
      writeFile(path: string, bytes: Uint8Array): void;
      chdir(path: string): void;
    };
    callMain(args: string[]): number;
  }

  export function loadFactory(): (settings: {
    env: Readonly<Record<string, string>>;
    streams: [input: () => number | null, ...outputs: ((byte: number) => void)[]];
    instantiateWasm(
      imports: WebAssembly.Imports,
      done: (instance: WebAssembly.Instance) => void,
    ): void;
  }) => Promise<Jq>;
}

declare module 'patched:just-bash' {
  import type { BashOptions, ExecOptions, ExecResult } from 'just-bash/browser';
  type ScriptNode = import('../language/syntax').ScriptNode;
  type Statement = import('../language/syntax').Statement;
  type CommandNode = import('../language/syntax').CommandNode;
  type SimpleCommand = import('../language/syntax').SimpleCommand;
  type Word = import('../language/syntax').Word;
  type ShellState = import('../language/syntax').ShellState;

  /** What its expansions and builtins work on. The last two are what the patch calls. */
  export interface Context {
    readonly state: ShellState;
    substitute(body: ScriptNode): Promise<ExecResult>;
    substituteProcess(part: { body: ScriptNode; direction: 'input' | 'output' }): string;
  }

  export class Bash {
    constructor(options?: Omit<BashOptions, 'fs'> & { fs?: object });
    readonly state: ShellState;
    readonly limits: object;
    exec(line: string, options?: ExecOptions): Promise<ExecResult>;
  }

  export class ExecutionScope {
    constructor(limits: object);
    close(): Promise<void>;
  }

  export class Interpreter {
    constructor(
      options: {
        fs: object;
        commands: ReadonlySet<string>;
        limits: object;
        executionScope: ExecutionScope;
        exec(line: string): Promise<ExecResult>;
      },
      state: ShellState,
    );
    readonly ctx: Context;
    buildExportedEnv(): Record<string, string>;
    expandAlias(command: SimpleCommand): SimpleCommand;
    readonly aliasExpansionStack: Set<string>;
    executeScript(script: ScriptNode): Promise<ExecResult>;
    executeStatement(statement: Statement): Promise<ExecResult>;
    executeCommand(command: CommandNode, stdin: string): Promise<ExecResult>;
    runCommand(
      name: string,
      args: string[],
      quoted: boolean[],
      stdin: string,
      skipFunctions?: boolean,
    ): Promise<ExecResult>;
  }

  /** `break`, `return`, `exit` and the errors that end a script. */
  export class ControlFlowError extends Error {
    stdout: string;
    stderr: string;
    readonly exitCode?: number;
  }

  export class ExitError extends ControlFlowError {
    constructor(exitCode: number, stdout?: string, stderr?: string);
    readonly exitCode: number;
  }

  export function parse(source: string): ScriptNode;
  export function serialize(script: ScriptNode): string;
  /** Gives a state its own copy of all that a subshell may change. */
  export function isolate(state: ShellState): void;
  export function expandWord(context: Context, word: Word): Promise<string>;
  export function expandFields(context: Context, word: Word): Promise<{ values: string[] }>;
  /** What `set -x` prints, if it is on. */
  export function traceOf(context: Context, name: string, args: string[]): Promise<string>;
}
