// From a command's name to what runs: one of the shell's own, a script, or a program on the runtime.
import { toText } from '../../base/utf8';
import { isWithin, nameOf, ownerOf, parentOf } from '../../fs/paths';
import { COMMANDS } from '../commands';
import { Help } from '../commands/options';
import { callProgram } from '../commands/runtime-program';
import { BROKEN_PIPE, codeOf, CommandError, reasonOf } from '../kernel/errors';
import { COMMAND_FOLDERS } from '../kernel/file-system';
import { findOnPath } from '../kernel/path';
import { Process, type Inheritance, type Kernel } from '../kernel/process';
import { TERMINATED } from '../kernel/signals';
import { bash } from '../language/bash';

const SHELL_SHEBANG = /^#!.*\b(ba|da|z)?sh\b(.*)/;

export async function spawn(
  kernel: Kernel,
  [name = '', ...args]: readonly string[],
  inherited: Inheritance,
): Promise<number> {
  const process = new Process(kernel, name, args, inherited);
  try {
    return await run(process).catch(async (error: unknown) => {
      if (!(error instanceof Help)) throw error;
      await process.print(error.message);
      return 0;
    });
  } catch (error) {
    if (process.signal.aborted) return TERMINATED;
    if (codeOf(error) === 'EPIPE') return BROKEN_PIPE;
    await process.warn(reasonOf(error));
    return error instanceof CommandError ? error.exitCode : 1;
  }
}

async function run(process: Process): Promise<number> {
  const { kernel, args, cwd, fs, isInRecipe } = process;
  const as = (name: string, words = args): Process => new Process(kernel, name, words, process);
  const path = await findOnPath(process, process.name);

  if (path === null ? !process.name.includes('/') : COMMAND_FOLDERS.includes(parentOf(path))) {
    const name = nameOf(process.name);
    await kernel.host.allow([name, ...args], cwd, isInRecipe);
    return (COMMANDS.get(name) ?? callProgram)(as(name));
  }
  if (path === null) {
    const isThere = await fs.find(process.name).catch(() => null);
    if (!isThere) throw new CommandError('No such file or directory', 127);
    throw new CommandError(isThere.kind === 'file' ? 'Permission denied' : 'Is a directory', 126);
  }

  const absolute = `${(await fs.status(parentOf(fs.absolute(path)))).path}/${nameOf(path)}`;
  const isPackageBin = ownerOf(absolute) === 'runtime';
  const isOnPath = process.env.PATH?.split(':').includes(parentOf(absolute));
  const written = isWithin(absolute, cwd) ? `.${absolute.slice(cwd.length)}` : absolute;
  const name = isPackageBin && isOnPath ? nameOf(path) : written;
  await kernel.host.allow([name, ...args], cwd, isInRecipe);
  if (isPackageBin) return callProgram(as(name));

  const [firstLine = ''] = toText(await fs.read(path)).split('\n', 1);
  const shebang = SHELL_SHEBANG.exec(firstLine);
  if (firstLine.startsWith('#!') && !shebang) return callProgram(as(name));
  return bash(as('bash', [...(shebang?.[2]?.match(/\S+/g) ?? []), path, ...args]));
}
