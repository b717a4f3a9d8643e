import type { WebContainerProcess } from '@webcontainer/api';
import { concatBytes, fromBase64, toBase64 } from '../../base/bytes';
import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { Listeners } from '../../base/listeners';
import { KILLED, type OutputListener, type RunningProcess, type ServerRequest } from '../port';
import { within } from '../../base/waiting';
import { OWN_FOLDER, type Container } from './container';
import source from './launcher.js?raw';

/** What `launcher.js` is asked to do. Paths are the container's own. */
export type Task =
  | {
      readonly type: 'run';
      readonly argv: readonly string[];
      readonly cwd: string;
      readonly env: Readonly<Record<string, string>>;
      readonly interactive: boolean;
      /** Permission bits to set first, which the API cannot. */
      readonly modes: readonly (readonly [path: string, mode: number])[];
    }
  | ({ readonly type: 'request' } & Omit<ServerRequest, 'body'>)
  | { readonly type: 'readlink'; readonly path: string };

export interface Answer {
  readonly exitCode: number;
  readonly stdout: Bytes;
  readonly stderr: Bytes;
}

const LAUNCHER = `${OWN_FOLDER}/launcher.mjs`;
const FRAME = /<sandlark:(stdout|stderr|exit):([\w+/=]*)>/;

/** A terminal takes at most 4,096 characters in a line. */
const INPUT_LINE_BYTES = 2048;

/** How long the launcher has to confirm a kill. It may itself be still starting. */
const KILL_MS = 5000;

/** `output` may never close, so this long after the exit no more frames are expected. */
const DRAIN_MS = 2000;

/** Starts programs through `launcher.js`. */
export class Launcher {
  /** Told when a kill is not confirmed. Only tearing the container down ends that program. */
  readonly survivals = new Listeners<void>();
  private launches = 0;

  private constructor(private readonly container: Container) {}

  static async install(container: Container): Promise<Launcher> {
    await container.fs.mkdir(OWN_FOLDER, { recursive: true });
    await container.fs.writeFile(LAUNCHER, source);
    return new Launcher(container);
  }

  launch(task: Task, stdin: Bytes, onOutput: OutputListener): RunningProcess {
    const starting = this.start(task, stdin);
    const writer = starting.then((process) => process.input.getWriter()).catch(() => null);
    const tell = (line: string): void =>
      void writer.then((input) => input?.write(`${line}\n`)).catch(() => undefined);

    let isKilled = false;
    const report: OutputListener = (stream, bytes) => {
      if (!isKilled) onOutput(stream, bytes);
    };
    const reported = starting.then((process) => readFrames(process, report));
    const exit = reported.catch((error: unknown) => {
      report('stderr', new TextEncoder().encode(`${messageOf(error)}\n`));
      return 1;
    });

    return {
      exit: exit.then((code) => (isKilled ? KILLED : code)),
      kill: () => {
        isKilled = true;
        tell('kill');
        // The API's own `kill` would end the launcher alone, and prove nothing of the program.
        starting
          .then(() => within(KILL_MS, reported, 'It lives on.').catch(() => this.survivals.emit()))
          .catch(() => undefined);
      },
      input(bytes) {
        if (!bytes) tell('end');
        for (let start = 0; bytes && start < bytes.length; start += INPUT_LINE_BYTES) {
          tell(`input ${toBase64(bytes.subarray(start, start + INPUT_LINE_BYTES))}`);
        }
      },
    };
  }

  async ask(task: Task, input: Bytes = new Uint8Array()): Promise<Answer> {
    const printed = { stdout: new Array<Bytes>(), stderr: new Array<Bytes>() };
    const exitCode = await this.launch(task, input, (stream, bytes) => printed[stream].push(bytes))
      .exit;
    return { exitCode, stdout: concatBytes(printed.stdout), stderr: concatBytes(printed.stderr) };
  }

  private async start(task: Task, stdin: Bytes): Promise<WebContainerProcess> {
    const { fs } = this.container;
    const stem = `${OWN_FOLDER}/${this.launches++}`;
    const [taskFile, inputFile] = [`${stem}.json`, `${stem}.in`];
    await Promise.all([
      fs.writeFile(taskFile, JSON.stringify(task)),
      fs.writeFile(inputFile, stdin),
    ]);
    return this.container.spawn('node', [LAUNCHER, taskFile, inputFile]);
  }
}

/** Resolves with the code in the exit frame. Whatever else the terminal shows is the launcher's. */
function readFrames(process: WebContainerProcess, onOutput: OutputListener): Promise<number> {
  return new Promise((resolve, reject) => {
    let partial = '';
    let stray = '';
    const lines = new WritableStream<string>({
      write(chunk) {
        const whole = (partial + chunk).split('\n');
        partial = whole.pop() ?? '';
        for (const line of whole) {
          const [, kind, data = ''] = FRAME.exec(line) ?? [];
          if (kind === 'stdout' || kind === 'stderr') onOutput(kind, fromBase64(data));
          else if (kind === 'exit') resolve(Number(atob(data)));
          else stray = `${stray}\n${line}`.slice(-INPUT_LINE_BYTES);
        }
      },
    });
    process.output.pipeTo(lines).catch(reject);
    process.exit.then((code) => {
      const failure = (): Error =>
        new Error(`WebContainer's node ended with code ${code}.${stray}`);
      setTimeout(() => reject(failure()), DRAIN_MS);
    }, reject);
  });
}
