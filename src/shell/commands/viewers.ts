// Small commands that show files: column, du, rev, strings, tree and xxd, and two of just-bash's.
import { Bash } from 'patched:just-bash';
import { concatBytes, toLatin1 } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { toText } from '../../base/utf8';
import { nameOf } from '../../fs/paths';
import { reasonOf, unsupported } from '../kernel/errors';
import type { Command, Process } from '../kernel/process';
import { interpreterFiles } from '../language/files';
import { parseOptions, type Options } from './options';
import { wildcard } from './regex';

async function inputOf(process: Process, { operands }: Options): Promise<Bytes> {
  const parts: Bytes[] = [];
  for (const operand of operands.length > 0 ? operands : ['-'])
    parts.push(await process.read(operand));
  return concatBytes(parts);
}

/** A command that prints something made of all of its input. */
function filter(
  spec: string,
  convert: (input: Bytes, options: Options) => string | Bytes,
): Command {
  return async (process) => {
    const options = parseOptions(process, spec);
    await process.print(convert(await inputOf(process, options), options));
    return 0;
  };
}

export const rev = filter('', (input) =>
  toText(input).replace(/[^\n]+/g, (line) => Array.from(line).reverse().join('')),
);

export const strings = filter('a|all n|bytes=', (input, options) => {
  const runs = toLatin1(input).match(new RegExp(`[\\t -~]{${options.number('n') ?? 4},}`, 'g'));
  return (runs ?? []).map((run) => `${run}\n`).join('');
});

export const column = filter('t|table s|separator= o|output-separator=', (input, options) => {
  if (!options.has('t')) throw unsupported('Filling columns, without -t,');
  const separators = options.get('s')?.replace(/[\\\]^-]/g, '\\$&');
  const lines = toText(input)
    .split('\n')
    .filter((line) => line.trim() !== '');
  const rows = lines.map((line) =>
    separators ? line.split(new RegExp(`[${separators}]`, 'u')) : line.trim().split(/[ \t]+/),
  );
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries())
      widths[at] = Math.max(widths[at] ?? 0, Array.from(cell).length);
  const cellOf = (cell = '', at: number): string =>
    cell + ' '.repeat(at === widths.length - 1 ? 0 : (widths[at] ?? 0) - Array.from(cell).length);
  return rows
    .map((row) => `${widths.map((_, at) => cellOf(row[at], at)).join(options.get('o') ?? '  ')}\n`)
    .join('');
});

const hex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

export const xxd: Command = async (process) => {
  const args = process.args.map((arg) => arg.replace(/^-p(s|lain)$/, '-p'));
  const options = parseOptions({ name: 'xxd', args }, 'p r u c= g= l= s=');
  if (options.operands.length > 1) throw unsupported('An output file');
  const input = await inputOf(process, options);
  if (options.has('r')) {
    const text = options.has('p') ? toText(input) : toText(input).replace(/^\w+: ?| {2}.*/gm, '');
    await process.print(
      Uint8Array.from(text.replace(/\s/g, '').match(/[\da-f]{2}/gi) ?? [], (pair) =>
        parseInt(pair, 16),
      ),
    );
    return 0;
  }
  const start = options.number('s') ?? 0;
  const bytes = input.subarray(start).subarray(0, options.number('l'));
  const width =
    (options.number('c') ?? (options.has('p') ? 30 : 16)) || (options.has('p') ? bytes.length : 16);
  const group = (options.number('g') ?? 2) || width;
  let text = '';
  for (let at = 0; at < bytes.length; at += width) {
    const row = bytes.subarray(at, at + width);
    const digits = options.has('u') ? hex(row).toUpperCase() : hex(row);
    const groups = digits.padEnd(2 * width).replace(new RegExp(`.{1,${2 * group}}`, 'g'), '$& ');
    const offset = (start + at).toString(16).padStart(8, '0');
    text += options.has('p')
      ? `${digits}\n`
      : `${offset}: ${groups} ${toLatin1(row).replace(/[^ -~]/g, '.')}\n`;
  }
  await process.print(text);
  return 0;
};

/** Sizes are those of a disk with blocks of this size, on which a folder takes one. */
const BLOCK_BYTES = 4096;

function humanSize(bytes: number): string {
  const unit = Math.floor(Math.log2(bytes || 1) / 10);
  const size = bytes / 1024 ** unit;
  if (unit === 0) return String(bytes);
  return (
    (size <= 9.9 ? (Math.ceil(size * 10) / 10).toFixed(1) : String(Math.ceil(size))) +
    ' KMGT'.charAt(unit)
  );
}

export const du: Command = async (process) => {
  const { fs } = process;
  const options = parseOptions(
    process,
    'a|all s|summarize c|total h|human-readable b|bytes k m apparent-size d|max-depth= exclude=',
  );
  const excluded = options.all('exclude').map(wildcard);
  const maxDepth = options.has('s') ? 0 : (options.number('d') ?? Infinity);
  const unit = options.last('h', 'b', 'k', 'm');
  const divisor = unit === 'b' ? 1 : unit === 'm' ? 2 ** 20 : 1024;
  const report = (bytes: number, path: string): Promise<void> =>
    process.print(`${unit === 'h' ? humanSize(bytes) : Math.ceil(bytes / divisor)}\t${path}\n`);

  async function measure(path: string, depth: number): Promise<number> {
    if (excluded.some((it) => it.test(path) || it.test(nameOf(path)))) return 0;
    const { kind, size } = await fs.status(path, 'keep');
    const onDisk = kind === 'file' ? Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES : 0;
    let bytes =
      kind === 'directory' ? BLOCK_BYTES : options.has('b', 'apparent-size') ? size : onDisk;
    for (const { name } of kind === 'directory' ? await fs.list(path) : []) {
      bytes += await measure(`${path.replace(/\/$/, '')}/${name}`, depth + 1);
    }
    if (depth <= maxDepth && (depth === 0 || kind === 'directory' || options.has('a')))
      await report(bytes, path);
    return bytes;
  }

  let [total, exitCode] = [0, 0];
  for (const path of options.operands.length > 0 ? options.operands : ['.']) {
    total += await measure(path, 0).catch(async (error: unknown) => {
      await process.warn(`cannot access '${path}': ${reasonOf(error)}`);
      exitCode = 1;
      return 0;
    });
  }
  if (options.has('c')) await report(total, 'total');
  return exitCode;
};

/** One of just-bash's own commands. It gets only the options that it is known to honour. */
function bundled(spec: string, readsInput = false): Command {
  return async (process) => {
    const { operands } = parseOptions(process, spec);
    const stdin = readsInput && operands.length === 0 ? toText(await process.read('-')) : '';
    const fs = interpreterFiles(() => process.fs);
    const bash = new Bash({ fs, cwd: process.cwd, defenseInDepth: false });
    const { stdout, stderr, exitCode } = await bash.exec(process.name, {
      args: [...process.args],
      stdin,
    });
    await process.print(stdout);
    await process.print(stderr, process.stderr);
    return exitCode;
  };
}

export const file = bundled('b|brief i|mime');
export const htmlToMarkdown = bundled('bullet= code= hr= heading-style=', true);

export const tree: Command = async (process) => {
  const options = parseOptions(process, 'a d f L= I= dirsfirst noreport');
  const hidden = options
    .all('I')
    .flatMap((it) => it.split('|'))
    .map(wildcard);
  const counts = { folders: 0, files: 0 };

  async function branches(path: string, indent: string, depth: number): Promise<string> {
    const entries = (await process.fs.list(path))
      .filter(
        ({ name, kind }) =>
          (options.has('a') || !name.startsWith('.')) &&
          (!options.has('d') || kind === 'directory'),
      )
      .filter(({ name }) => !hidden.some((it) => it.test(name)));
    if (options.has('dirsfirst'))
      entries.sort((a, b) => Number(b.kind === 'directory') - Number(a.kind === 'directory'));
    let text = '';
    for (const [index, { name, kind }] of entries.entries()) {
      const [child, isLast] = [`${path.replace(/\/$/, '')}/${name}`, index === entries.length - 1];
      const target = kind === 'symlink' ? ` -> ${await process.fs.readLink(child)}` : '';
      text += `${indent}${isLast ? '└── ' : '├── '}${options.has('f') ? child : name}${target}\n`;
      counts[kind === 'directory' ? 'folders' : 'files']++;
      if (kind !== 'directory' || depth >= (options.number('L') ?? Infinity)) continue;
      text += await branches(child, indent + (isLast ? '    ' : '│\u00a0\u00a0 '), depth + 1);
    }
    return text;
  }

  for (const path of options.operands.length > 0 ? options.operands : ['.']) {
    counts.folders++;
    await process.print(`${path}\n${await branches(path, '', 1)}`);
  }
  const files = options.has('d') ? '' : `, ${counts.files} file${counts.files === 1 ? '' : 's'}`;
  if (!options.has('noreport'))
    await process.print(
      `\n${counts.folders} director${counts.folders === 1 ? 'y' : 'ies'}${files}\n`,
    );
  return 0;
};
