// less, as it behaves when its output is no terminal. A terminal here has its scrollback.
import { reasonOf } from '../kernel/errors';
import type { Command, Process } from '../kernel/process';
import { parseOptions } from './options';

/** Those that change only what a screen shows. */
const OPTIONS = `e E f|force F|quit-if-one-screen g G i|ignore-case I K m M n N|LINE-NUMBERS q Q
  r|raw-control-chars R|RAW-CONTROL-CHARS s S|chop-long-lines u U w W X|no-init P|prompt= p|pattern=
  x|tabs= z|window=`;

export const less: Command = async (process) => {
  // `+G` and the like say where on the screen to start.
  const files = parseOptions(process, OPTIONS).operands.filter((each) => !each.startsWith('+'));
  for (const file of files.length > 0 ? files : ['-']) {
    if (!(await isReadable(process, file))) continue;
    const input = await process.open(file);
    try {
      for await (const piece of process.pieces(input)) await process.print(piece);
    } finally {
      await input.close();
    }
  }
  return 0;
};

/** Like the real one, it does not fail for a file that it cannot open. */
async function isReadable(process: Process, operand: string): Promise<boolean> {
  try {
    if (operand === '-' || (await process.fs.status(operand)).kind !== 'directory') return true;
    await process.warn(`${operand} is a directory`);
  } catch (error) {
    await process.warn(`${operand}: ${reasonOf(error)}`);
  }
  return false;
}
