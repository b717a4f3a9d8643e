// How deep a program may recurse. Calls that pass through C use the browser's stack, whose end cannot be
// caught. The interpreter can watch only its own stack in memory, so that is limited to run out first.
import type { Emscripten } from './emscripten';
import type { Memory } from './memory';

/** Some 500 calls of Python functions through C. */
const RUNNING_BYTES = 300_000;
/** The compiler needs far less of the browser's stack for each byte. This is some 1,200 `elif`s. */
const COMPILING_BYTES = 2_600_000;

export class StackLimit {
  private top = 0;
  private isCompiling = false;

  constructor(
    private readonly memory: Memory,
    private readonly engine: () => Emscripten,
  ) {}

  /** Sets the limit, and raises it at each audit event that announces the compiler. */
  begin(): void {
    const engine = this.engine();
    this.top = engine._emscripten_stack_get_current();
    this.limit(false);
    // An event's name is a constant, so its address is enough after the first time.
    const events = new Map<number, boolean>();
    const hook = (event: number): number => {
      if (!events.has(event)) events.set(event, this.memory.text(event) === 'compile');
      if (events.get(event)) this.limit(true);
      return 0;
    };
    engine._PySys_AddAuditHook(engine.addFunction(hook, 'iiii'), 0);
  }

  /** Call it when the interpreter looks for signals, which it does only in running code. */
  noteRunning(): void {
    if (this.isCompiling) this.limit(false);
  }

  private limit(isCompiling: boolean): void {
    const engine = this.engine();
    const size = isCompiling ? COMPILING_BYTES : RUNNING_BYTES;
    this.isCompiling = isCompiling;
    const thread = engine._PyThreadState_Get();
    engine._PyUnstable_ThreadState_SetStackProtection(thread, this.top - size, size);
  }
}
