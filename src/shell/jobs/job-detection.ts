import { nameOf } from '../../fs/paths';
import type { LineEvent, RunningLine } from '../lines/line';
import type { GroupEvent } from '../mounts/process-group';

/** Lets a server print its address, or fail on a bad flag, before the line goes on without it. */
const GRACE_MS = 800;

/** A script that serves something for a moment and exits is no server. */
const PORT_OPEN_MS = 3000;

/** Each is tried on a command's words, joined by spaces, without its folder or a leading `npx`. */
const ENDLESS = [
  /^vite( (dev|serve|preview)\b.*| -.*)?$/,
  /^(next|nuxt|astro|remix|wrangler) (dev|start|preview)\b/,
  /^webpack (serve|watch)\b/,
  /^(nodemon|http-server|live-server|serve|webpack-dev-server)( |$)/,
  /^(python[\d.]* -m )?(http\.server|uvicorn|flask( .*)? run)( |$)/,
  /^python[\d.]* manage\.py runserver\b/,
  /^(vitest|tsx) watch\b/,
  /^(tsc|rollup|webpack|mocha|babel|sass)( .*)? -w( |$)/,
  /^tail( .*)? (-[fF]|--follow(=\S+)?)( |$)/,
  /^(npm|pnpm|yarn) (run )?watch( |$)/,
  /^(?!(echo|printf|[ef]?grep|rg|sed|awk|find) ).* --watch(All|-path)?(=(?!false)\S+)?( |$)/,
];
const ONLY_ASKS = / (--help|-h|--version|-v)( |$)/;

const TEST_RUNS = [
  /^(npm|pnpm|yarn) (run )?(t|test\S*)( |$)/,
  /^(python[\d.]* -m |uv run )?(pytest|unittest)( |$)/,
  /^(ava|c8|jest|mocha|nyc|playwright|tap|tape|uvu|vitest)( |$)/,
  /^(node|tsx)( .*)? (--test|\S*\b(tests?|spec)\b\S*)( |$)/,
];

function textOf([name = '', ...args]: readonly string[]): string {
  return [nameOf(name), ...args].join(' ').replace(/^npx( -\S+)* /, '');
}

/** Whether a command is known to serve or watch until it is stopped. */
export function isEndless(argv: readonly string[]): boolean {
  const text = textOf(argv);
  return !ONLY_ASKS.test(text) && ENDLESS.some((pattern) => pattern.test(text));
}

export function isTestRun(argv: readonly string[]): boolean {
  return TEST_RUNS.some((pattern) => pattern.test(textOf(argv)));
}

/** Resolves if a line turns out to be a server or a watcher, and never otherwise. */
export function becomesJob(line: RunningLine): Promise<void> {
  return new Promise((resolve) => {
    const timers = new Map<number | 'grace', ReturnType<typeof setTimeout>>();
    let endsByItself = false;
    let isTesting = false;

    const { ports, events } = line.group;

    function update(event: LineEvent | GroupEvent): void {
      if (event.type === 'command') {
        endsByItself ||= event.argv[0] === 'timeout';
        isTesting ||= isTestRun(event.argv);
        if (!endsByItself && isEndless(event.argv) && !timers.has('grace')) {
          timers.set('grace', setTimeout(resolve, GRACE_MS));
        }
      }
      for (const [port, timer] of timers) {
        if (port === 'grace' || ports.has(port)) continue;
        clearTimeout(timer);
        timers.delete(port);
      }
      for (const port of endsByItself || isTesting ? [] : ports) {
        if (!timers.has(port)) timers.set(port, setTimeout(resolve, PORT_OPEN_MS));
      }
    }
    line.events.add(update);
    events.add(update);
    void line.done.then(() => timers.forEach((timer) => clearTimeout(timer)));
  });
}
