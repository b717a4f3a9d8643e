// just-bash's interpreter, on real descriptors. Left to itself it passes output around as strings
// and runs a pipeline's stages one after another. Here it keeps the grammar, the expansions, the
// control flow and most builtins, and this class takes over all that is a process in bash:
// pipelines, subshells, substitutions, redirects, jobs and traps.
import type { ExecResult } from 'just-bash/browser';
import {
  Bash,
  ControlFlowError,
  ExecutionScope,
  ExitError,
  expandFields,
  Interpreter,
  isolate,
  parse,
  traceOf,
} from 'patched:just-bash';
import { messageOf } from '../../base/errors';
import { toBytes } from '../../base/utf8';
import { borrowed, CLOSED, Pipe, type Descriptor } from '../kernel/descriptors';
import { BROKEN_PIPE, codeOf, CommandError, needsTimes, reasonOf } from '../kernel/errors';
import { FileSystem } from '../kernel/file-system';
import { captured, Process, type Inheritance, type Kernel } from '../kernel/process';
import { TERMINATED } from '../kernel/signals';
import { BUILTINS } from './builtins';
import { interpreterFiles } from './files';
import { startJob } from './job';
import { redirect, RedirectError } from './redirects';
import {
  literalOf,
  wordOf,
  type CommandNode,
  type Condition,
  type Pipeline,
  type Redirection,
  type ScriptNode,
  type ShellState,
  type SimpleCommand,
  type Statement,
  type Word,
} from './syntax';

/** Only its limits and its first state are used. */
const TEMPLATE = new Bash({
  commands: [],
  cwd: '/',
  executionLimits: {
    // The host keeps the time, and a job has no end.
    maxExecutionTimeMs: Infinity,
    maxWorkUnits: Infinity,
    maxLoopIterations: 1_000_000,
    maxCallDepth: 1000,
  },
});

/** Their arguments are assignments, which only just-bash knows how to expand. */
const DECLARATIONS = new Set(['declare', 'export', 'local', 'readonly', 'typeset']);

/** After these `set -e` looks at the status. After any other, the commands within have been seen. */
const CHECKED = new Set(['SimpleCommand', 'Subshell', 'ArithmeticCommand', 'ConditionalCommand']);

const ARGUMENTS: Word = {
  type: 'Word',
  parts: [
    {
      type: 'DoubleQuoted',
      parts: [{ type: 'ParameterExpansion', parameter: '@', operation: null }],
    },
  ],
};

const JUMPS = new Set(['BreakError', 'ContinueError', 'ReturnError', 'ExitError']);

/** Where bash starts numbering the descriptors of process substitutions, downwards. */
const FIRST_SUBSTITUTION = 63;

function statusOf(exitCode: number): ExecResult {
  return { stdout: '', stderr: '', exitCode };
}

/** The state of a shell that has just been started. */
export function freshState({ cwd, env }: Pick<Inheritance, 'cwd' | 'env'>): ShellState {
  const state = forkOf(TEMPLATE.state);
  state.env.delete('HOME');
  state.env.delete('OLDPWD');
  for (const [name, value] of Object.entries({ ...env, PWD: cwd })) state.env.set(name, value);
  const exportedVars = new Set([...Object.keys(env), 'PWD']);
  return { ...state, cwd, previousDir: env.OLDPWD ?? cwd, exportedVars, startTime: Date.now() };
}

function forkOf(state: ShellState): ShellState {
  const fork = { ...state };
  isolate(fork);
  return fork;
}

export class Shell extends Interpreter {
  readonly descriptors: Map<number, Descriptor>;
  /** The code to run, by the condition's name. */
  readonly traps = new Map<string, string>();
  /** What ends with the command that is running, or after `exec` with the shell. */
  private cleanups: (() => Promise<unknown>)[] = [];
  private readonly lastingCleanups: (() => Promise<unknown>)[] = [];
  private isInTrap = false;

  constructor(
    readonly kernel: Kernel,
    readonly state: ShellState,
    private readonly inherited: Omit<Inheritance, 'cwd' | 'env'>,
  ) {
    const { limits } = TEMPLATE;
    super(
      {
        fs: interpreterFiles(
          () => this.fs,
          () => state.shoptOptions.nocaseglob,
        ),
        commands: new Set(kernel.mounts.commandNames),
        limits,
        executionScope: new ExecutionScope(limits),
        exec: (line) => this.substitute(parse(line)),
      },
      state,
    );
    this.descriptors = new Map(inherited.descriptors);
    this.ctx.substitute = (body) => this.substitute(body);
    this.ctx.substituteProcess = ({ body, direction }) => this.substituteProcess(body, direction);
  }

  get fs(): FileSystem {
    return new FileSystem(this.kernel.mounts, this.state.cwd, this.descriptors);
  }

  /** Runs source text as the whole life of this shell, and gives its exit code. */
  runSource(source: string): Promise<number> {
    return this.live(() => this.executeScript(parse(source)));
  }

  runStatements(statements: Statement[]): Promise<number> {
    return this.live(() => this.executeScript({ type: 'Script', statements }));
  }

  /** A process for a builtin: it shares all that the shell has. */
  processFor(name: string, args: readonly string[]): Process {
    return new Process(this.kernel, name, args, this.inheritance());
  }

  override async executeStatement(statement: Statement): Promise<ExecResult> {
    await this.kernel.breathe();
    if (this.inherited.signal.aborted && !this.isInTrap) throw new ExitError(TERMINATED);
    const { state } = this;
    const { pipelines, operators, deferredError } = statement;
    if (deferredError) throw new ExitError(2, '', `bash: ${deferredError.message}\n`);
    if (state.options.noexec) return statusOf(0);
    if (statement.background) return this.startJob(statement);
    if (state.options.verbose && !state.suppressVerbose)
      await this.say(`${statement.sourceText}\n`);

    let exitCode = 0;
    for (const [index, pipeline] of pipelines.entries()) {
      if (operators[index - 1] === (exitCode === 0 ? '||' : '&&')) continue;
      const wasInCondition = state.inCondition;
      const isTested = wasInCondition || pipeline.negated || index < pipelines.length - 1;
      state.inCondition = isTested;
      exitCode = await this.runPipeline(pipeline).finally(() => {
        state.inCondition = wasInCondition;
      });
      this.setStatus(exitCode);
      const { commands } = pipeline;
      const isChecked = commands.length > 1 || CHECKED.has(commands[0]?.type ?? '');
      if (exitCode === 0 || isTested || !isChecked) continue;
      if (state.callDepth === 0 || state.options.errexit) await this.runTrap('ERR', exitCode);
      if (state.options.errexit) throw new ExitError(exitCode);
    }
    return statusOf(exitCode);
  }

  override async executeCommand(command: CommandNode): Promise<ExecResult> {
    const outer = this.cleanups;
    const cleanups = (this.cleanups = []);
    let exitCode: number;
    try {
      exitCode = await this.emit(await this.perform(command));
    } catch (error) {
      exitCode = await this.recover(error);
    } finally {
      this.cleanups = outer;
      if (!(await this.cleanUp(cleanups))) exitCode = 1;
    }
    return statusOf(exitCode);
  }

  override async runCommand(
    name: string,
    args: string[],
    quoted: boolean[],
    _stdin: string,
    skipFunctions = false,
  ): Promise<ExecResult> {
    const original = (words = args, stdin = ''): Promise<ExecResult> =>
      super.runCommand(name, words, quoted, stdin, skipFunctions);
    const builtin = BUILTINS.get(name);
    if (!builtin || (!skipFunctions && this.state.functions.has(name))) return original();
    try {
      return await builtin(this.processFor(name, args), this, original);
    } catch (error) {
      if (error instanceof ControlFlowError || codeOf(error) === 'EPIPE') throw error;
      const exitCode = error instanceof CommandError ? error.exitCode : 1;
      return { stdout: '', stderr: `bash: ${name}: ${reasonOf(error)}\n`, exitCode };
    }
  }

  /** The patch has just-bash call this for a name that is no builtin and no function. */
  async runExternal(name: string, args: string[]): Promise<ExecResult> {
    const exitCode = await this.kernel.spawn([name, ...args], this.inheritance());
    // These are part of the shell in bash, so their broken pipe is the shell's.
    if (exitCode === BROKEN_PIPE && ['echo', 'printf'].includes(name)) {
      throw new ExitError(exitCode);
    }
    return statusOf(exitCode);
  }

  async assign(name: string, value: string): Promise<ExecResult> {
    const assignment = { name, value: wordOf(value), append: false, array: null };
    const assignments = [{ type: 'Assignment' as const, ...assignment }];
    const command = { name: null, args: [], assignments, redirections: [] };
    return super.executeCommand({ type: 'SimpleCommand', ...command }, '');
  }

  private inheritance(): Inheritance {
    return {
      cwd: this.state.cwd,
      env: this.buildExportedEnv(),
      descriptors: new Map(this.descriptors),
      signal: this.inherited.signal,
      isInRecipe: this.inherited.isInRecipe,
    };
  }

  private fork(changes: Iterable<[number, Descriptor]> = []): Shell {
    const state = forkOf(this.state);
    state.parentHasLoopContext = state.loopDepth > 0;
    state.loopDepth = 0;
    state.bashPid = state.nextVirtualPid = ++this.state.nextVirtualPid;
    const descriptors = new Map([...this.descriptors, ...changes]);
    return new Shell(this.kernel, state, { ...this.inherited, descriptors });
  }

  private async live(run: () => Promise<ExecResult>): Promise<number> {
    const ended = async (error: unknown): Promise<number> => {
      if (error instanceof ControlFlowError) {
        await this.say(error.stderr);
        return error.exitCode ?? 0;
      }
      const isSyntax = error instanceof Error && /^(Parse|Lexer)/.test(error.name);
      await this.say(`bash: ${isSyntax ? 'syntax error: ' : ''}${reasonOf(error)}\n`);
      return isSyntax ? 2 : 1;
    };
    let exitCode = await Promise.resolve()
      .then(run)
      .then((result) => this.emit(result))
      .catch(ended);
    exitCode = await this.runTrap('EXIT', exitCode).then(() => exitCode, ended);
    return (await this.cleanUp(this.lastingCleanups)) ? exitCode : exitCode || 1;
  }

  private async runTrap(condition: string, exitCode: number): Promise<void> {
    const source = this.traps.get(condition);
    if (!source || this.isInTrap) return;
    this.isInTrap = true;
    this.setStatus(exitCode);
    try {
      await this.emit(await this.executeScript(parse(source)));
    } finally {
      this.isInTrap = false;
      this.setStatus(exitCode);
    }
  }

  private setStatus(exitCode: number): void {
    this.state.lastExitCode = exitCode;
    this.state.env.set('?', String(exitCode));
  }

  private async runPipeline(pipeline: Pipeline): Promise<number> {
    const { commands, negated, timed } = pipeline;
    const start = performance.now();
    const [first] = commands;
    const isSingle = commands.length === 1 && first !== undefined;
    const exitCodes = isSingle
      ? [(await this.executeCommand(first)).exitCode]
      : await this.runStages(pipeline);
    if (!isSingle || CHECKED.has(first.type)) {
      const elements = new Map(exitCodes.map((code, index) => [String(index), String(code)]));
      (this.state.arrays ??= new Map()).set('PIPESTATUS', { kind: 'indexed', elements });
    }
    if (timed) await this.say(timeReport(performance.now() - start));
    const decisive = this.state.options.pipefail ? exitCodes.filter(Boolean) : exitCodes;
    const exitCode = decisive.at(-1) ?? 0;
    return negated ? Number(exitCode === 0) : exitCode;
  }

  private runStages({ commands, pipeStderr }: Pipeline): Promise<number[]> {
    const pipes = commands.slice(1).map(() => new Pipe());
    return Promise.all(
      commands.map(async (command, index) => {
        const ends = new Map<number, Descriptor>();
        const [reader, writer] = [pipes[index - 1]?.reader, pipes[index]?.writer];
        if (reader) ends.set(0, reader);
        if (writer) ends.set(1, writer);
        const merging: Redirection[] = pipeStderr?.[index]
          ? [{ type: 'Redirection', fd: 2, operator: '>&', target: wordOf('1') }]
          : [];
        const stage = { ...command, redirections: [...command.redirections, ...merging] };
        try {
          if (!writer && this.state.shoptOptions.lastpipe) return await this.runHere(stage, ends);
          const shell = this.fork(ends);
          return await shell.live(() => shell.executeCommand(stage));
        } finally {
          for (const end of ends.values()) await end.close();
        }
      }),
    );
  }

  private async runHere(stage: CommandNode, ends: Map<number, Descriptor>): Promise<number> {
    const restores = [...ends].map(([number, end]) => this.replace(number, end));
    const { exitCode } = await this.executeCommand(stage).finally(() => this.cleanUp(restores));
    return exitCode;
  }

  private async perform(command: CommandNode): Promise<ExecResult> {
    if (command.type === 'SimpleCommand') return this.performSimple(command);
    if (command.type === 'FunctionDef') {
      const redirections = [...command.body.redirections, ...command.redirections];
      const body = { ...command.body, redirections };
      return super.executeCommand({ ...command, body, redirections: [] }, '');
    }
    if (command.type === 'ConditionalCommand' && comparesTimes(command.expression)) {
      throw needsTimes('-nt or -ot');
    }
    await this.applyRedirects(command.redirections);
    if (command.type === 'Subshell') return statusOf(await this.fork().runStatements(command.body));
    // With no list, just-bash would split the arguments at their blanks.
    const listed =
      command.type === 'For' ? { ...command, words: command.words ?? [ARGUMENTS] } : command;
    return super.executeCommand({ ...listed, redirections: [] }, '');
  }

  /** As in bash: the words are expanded, then come the redirects, and then the assignments. */
  private async performSimple(written: SimpleCommand): Promise<ExecResult> {
    const command = this.withAliases(written);
    const bare = { ...command, line: undefined, redirections: [] };
    if (command.line !== undefined && !this.isInTrap) this.state.currentLine = command.line;
    if (!command.name) {
      const result = await super.executeCommand(bare, '');
      await this.applyRedirects(command.redirections);
      return result;
    }
    if (DECLARATIONS.has(literalOf(command.name) ?? '')) {
      await this.applyRedirects(command.redirections);
      return super.executeCommand(bare, '');
    }

    this.ctx.state.lastSubstitutionExitCode = null;
    const fields: string[][] = [];
    for (const word of [command.name, ...command.args]) {
      fields.push((await expandFields(this.ctx, word)).values);
    }
    const [name, ...args] = fields.flat();
    await this.say(this.state.expansionStderr ?? '');
    if (name !== undefined) await this.say(await traceOf(this.ctx, name, args));
    await this.applyRedirects(command.redirections, name === 'exec' && args.length === 0);
    if (name === undefined) {
      const exitCode = this.state.lastSubstitutionExitCode ?? 0;
      return { ...(await super.executeCommand({ ...bare, name: null, args: [] }, '')), exitCode };
    }
    return super.executeCommand({ ...bare, name: wordOf(name), args: args.map(wordOf) }, '');
  }

  private withAliases(command: SimpleCommand): SimpleCommand {
    if (!this.state.shoptOptions.expand_aliases || !command.name) return command;
    const expanded = this.expandAlias(command);
    if (expanded !== command) return this.withAliases(expanded);
    this.aliasExpansionStack.clear();
    return command;
  }

  private async applyRedirects(
    redirections: readonly Redirection[],
    isLasting = false,
  ): Promise<void> {
    for (const redirection of redirections) {
      const { numbers, descriptor, isNew } = await redirect(this, redirection);
      const stays = isLasting || redirection.fdVariable !== undefined;
      if (isLasting) this.lastingCleanups.push(...this.cleanups.splice(0));
      if (isNew) (stays ? this.lastingCleanups : this.cleanups).push(() => descriptor.close());
      for (const number of numbers) {
        const restore = this.replace(number, descriptor);
        if (!stays) this.cleanups.push(restore);
      }
    }
  }

  /** Gives what undoes it. */
  private replace(number: number, descriptor: Descriptor): () => Promise<void> {
    const before = this.descriptors.get(number) ?? CLOSED;
    const set = (value: Descriptor): void => {
      if (value === CLOSED) this.descriptors.delete(number);
      else this.descriptors.set(number, value);
    };
    set(descriptor);
    return () => {
      set(before);
      return Promise.resolve();
    };
  }

  /** Says whether all went well. A file's last bytes are saved only now, which can fail. */
  private async cleanUp(cleanups: (() => Promise<unknown>)[]): Promise<boolean> {
    let isClean = true;
    for (const cleanup of cleanups.splice(0).reverse()) {
      await cleanup().catch((error: unknown) => {
        isClean = false;
        return this.say(`bash: ${reasonOf(error)}\n`);
      });
    }
    return isClean;
  }

  /** Writes what one of just-bash's builtins has printed. */
  private async emit({ stdout, stderr, exitCode }: ExecResult): Promise<number> {
    await this.say(stderr);
    if (stdout !== '') await (this.descriptors.get(1) ?? CLOSED).write(toBytes(stdout));
    return exitCode;
  }

  private async say(text: string): Promise<void> {
    if (text === '') return;
    await (this.descriptors.get(2) ?? CLOSED).write(toBytes(text)).catch(() => undefined);
  }

  /** A redirect that fails only fails its command. just-bash would go on after worse, in a loop. */
  private async recover(error: unknown): Promise<number> {
    if (codeOf(error) === 'EPIPE') throw new ExitError(BROKEN_PIPE);
    if (error instanceof ControlFlowError) {
      await this.say(error.stderr);
      error.stderr = '';
      if (JUMPS.has(error.name)) throw error;
      if (error.name === 'SubshellExitError') throw new ExitError(0);
      throw new ExitError(error.name === 'ExecutionLimitError' ? 126 : (error.exitCode ?? 1));
    }
    await this.say(`bash: ${reasonOf(error)}\n`);
    if (error instanceof RedirectError || codeOf(error)) return 1;
    throw new ExitError(1);
  }

  private async substitute(body: ScriptNode): Promise<ExecResult> {
    const { text, exitCode } = await captured((stdout) => {
      const shell = this.fork([[1, stdout]]);
      shell.state.options.errexit &&=
        Reflect.get(this.state.shoptOptions, 'inherit_errexit') === true;
      return shell.runStatements(body.statements);
    });
    return { stdout: text.replaceAll('\0', ''), stderr: '', exitCode };
  }

  private substituteProcess(body: ScriptNode, direction: 'input' | 'output'): string {
    const { reader, writer } = new Pipe();
    const [ours, theirs] = direction === 'input' ? [reader, writer] : [writer, reader];
    const shell = this.fork([[direction === 'input' ? 1 : 0, theirs]]);
    const running = shell.runStatements(body.statements).finally(() => theirs.close());
    let number = FIRST_SUBSTITUTION;
    while (this.descriptors.has(number)) number--;
    // The shell waits for the substitution's end, so a job must not be able to keep its pipe open.
    const restore = this.replace(number, borrowed(ours));
    this.cleanups.push(() => ours.close().then(() => running), restore);
    return `/dev/fd/${number}`;
  }

  private async startJob(background: Statement): Promise<ExecResult> {
    try {
      this.state.lastBackgroundPid = await startJob(
        this.processFor('bash', []),
        background,
        this.state,
      );
      return statusOf(0);
    } catch (error) {
      throw new ExitError(1, '', `bash: ${messageOf(error)}\n`);
    }
  }
}

function comparesTimes(test: Condition): boolean {
  if (test.type === 'CondBinary') return test.operator === '-nt' || test.operator === '-ot';
  if (test.type === 'CondNot') return comparesTimes(test.operand);
  if (test.type === 'CondGroup') return comparesTimes(test.expression);
  return 'left' in test && [test.left, test.right].some(comparesTimes);
}

export function timeReport(ms: number): string {
  const seconds = ((ms % 60_000) / 1000).toFixed(3);
  return `\nreal\t${Math.floor(ms / 60_000)}m${seconds}s\n`;
}
