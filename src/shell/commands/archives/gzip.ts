import { gzipSync } from 'fflate';
import { formatOf } from '../../../archive/formats';
import { decompressed } from '../../../archive/tar/decompress';
import { concatBytes } from '../../../base/bytes';
import type { Bytes } from '../../../base/hash';
import { codeOf, CommandError, reasonOf } from '../../kernel/errors';
import type { Command } from '../../kernel/process';
import { parseOptions } from '../options';
import { assertFits } from './members';

/** Also `gunzip` and `zcat`. */
export const gzip: Command = async (process) => {
  const { fs, name } = process;
  const options = parseOptions(
    process,
    'c|stdout|to-stdout d|decompress k|keep f|force t|test n|no-name q|quiet 1|fast 2 3 4 5 6 7 8 9|best',
  );
  const expands = name !== 'gzip' || options.has('d', 't');
  const level = ([1, 2, 3, 4, 5, 7, 8, 9] as const).find((it) => options.has(String(it))) ?? 6;
  let exitCode = 0;
  const prints = name === 'zcat' || options.has('c', 't');
  for (const written of options.operands.length > 0 ? options.operands : ['-']) {
    try {
      const status = written === '-' ? null : await fs.find(written, 'keep');
      const operand =
        expands && !status && written !== '-' && (await fs.find(`${written}.gz`))
          ? `${written}.gz`
          : written;
      if (status && !prints && !options.has('f')) {
        if (status.kind === 'symlink') throw new Error(`${operand} is a symlink -- ignored`);
        if (!expands && /\.t?gz$/.test(operand))
          throw new CommandError(`${operand} already has .gz suffix -- unchanged`, exitCode);
      }
      const input = await process.read(operand);
      const output = expands
        ? await gunzip(input)
        : new Uint8Array(gzipSync(input, { level, mtime: 0 }));
      if (options.has('t')) continue;
      if (operand === '-' || prints) {
        await process.print(output);
        continue;
      }
      const target = expands
        ? operand.replace(/\.tgz$/, '.tar').replace(/\.gz$/, '')
        : `${operand}.gz`;
      if (target === operand) throw new CommandError(`${operand}: unknown suffix -- ignored`, 2);
      if (!options.has('f') && (await fs.find(target, 'keep')))
        throw new CommandError(`${target} already exists; not overwritten`, 2);
      await fs.write(target, output);
      await fs.setMode(target, (await fs.status(operand)).mode);
      if (!options.has('k')) await fs.remove(operand);
    } catch (error) {
      if (codeOf(error) === 'EPIPE') throw error;
      await process.warn(reasonOf(error));
      exitCode = error instanceof CommandError ? error.exitCode : 1;
    }
  }
  return exitCode;
};

async function gunzip(bytes: Bytes): Promise<Bytes> {
  const file = new Blob([bytes]);
  if ((await formatOf(file)) !== 'gzip') throw new Error('not in gzip format');
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of decompressed(file)) {
    assertFits((length += chunk.length));
    chunks.push(chunk);
  }
  return concatBytes(chunks);
}
