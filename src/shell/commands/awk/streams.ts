// The files and commands that an awk program opens by name.
import { Pipe } from '../../kernel/descriptors';
import { codeOf, reasonOf } from '../../kernel/errors';
import { APPENDING, WRITING } from '../../kernel/file-system';
import type { Process } from '../../kernel/process';
import { Output, Records } from '../text';
import { fatal } from './values';

export class Streams {
  readonly stdout: Output;
  private readonly outputs = new Map<string, Output>();
  private readonly inputs = new Map<string, Records>();
  /** Each gives the exit code of the command, or 0 for a file. */
  private readonly closers = new Map<string, () => Promise<number>>();

  constructor(private readonly process: Process) {
    this.stdout = new Output(process);
  }

  async output(operator: string, name: string): Promise<Output> {
    if (name === '/dev/stdout' || name === '-') return this.stdout;
    const known = this.outputs.get(name);
    if (known) return known;
    const { process } = this;
    let output: Output;
    let exit = Promise.resolve(0);
    if (operator === '|') {
      await this.flush();
      const { reader, writer } = new Pipe();
      const descriptors = process.redirected(0, reader);
      exit = process.spawn(['sh', '-c', name], { descriptors }).finally(() => reader.close());
      output = new Output(process, writer);
    } else {
      const opening = process.fs.open(name, operator === '>' ? WRITING : APPENDING);
      const file = await opening.catch((error: unknown) => {
        throw fatal(`cannot redirect to \`${name}': ${reasonOf(error)}`);
      });
      output = new Output(process, file);
    }
    this.outputs.set(name, output);
    this.closers.set(name, async () => {
      await output.flush().finally(() => output.descriptor.close());
      return exit;
    });
    return output;
  }

  /** Gives `null` for a file that cannot be read. One that a rule guards is an error. */
  async input(operator: string, name: string): Promise<Records | null> {
    const known = this.inputs.get(name);
    if (known) return known;
    const { process } = this;
    let records: Records | null;
    if (operator === '|') {
      await this.flush();
      const { reader, writer } = new Pipe();
      const descriptors = process.redirected(1, writer);
      const exit = process.spawn(['sh', '-c', name], { descriptors }).finally(() => writer.close());
      records = new Records(process.pieces(reader), () => this.flush());
      this.closers.set(name, () => reader.close().then(() => exit));
    } else {
      records = await this.open(name).catch((error: unknown) => {
        if (codeOf(error) === 'EACCES') throw error;
        return null;
      });
      if (records) this.closers.set(name, () => Promise.resolve(0));
    }
    if (records) this.inputs.set(name, records);
    return records;
  }

  async open(name: string): Promise<Records> {
    return new Records(this.process.pieces(await this.process.open(name)), () => this.flush());
  }

  async flush(): Promise<void> {
    for (const output of [this.stdout, ...this.outputs.values()]) await output.flush();
  }

  async close(name: string): Promise<number> {
    const close = this.closers.get(name);
    for (const table of [this.closers, this.inputs, this.outputs]) table.delete(name);
    await this.stdout.flush();
    return (await close?.()) ?? -1;
  }

  async closeAll(): Promise<void> {
    await this.stdout.flush();
    for (const name of [...this.closers.keys()]) await this.close(name);
  }
}
