import { expandFields, expandWord, type Context } from 'patched:just-bash';
import { toBytes } from '../../base/utf8';
import { DEFAULT_MODE } from '../../fs/tree';
import { CLOSED, pipeOf, type Descriptor } from '../kernel/descriptors';
import { reasonOf } from '../kernel/errors';
import { APPENDING, READING, WRITING, type FileSystem, type Opening } from '../kernel/file-system';
import type { Redirection } from './syntax';

export class RedirectError extends Error {}

interface Redirecting {
  readonly ctx: Context;
  readonly fs: FileSystem;
  readonly descriptors: ReadonlyMap<number, Descriptor>;
}

interface Redirect {
  readonly numbers: readonly number[];
  readonly descriptor: Descriptor;
  /** It was opened for this redirect, and is to be closed after it. */
  readonly isNew: boolean;
}

const OPENINGS: Partial<Record<Redirection['operator'], Opening>> = {
  '<': READING,
  '<>': { read: true, write: true, create: DEFAULT_MODE },
  '>>': APPENDING,
  '&>>': APPENDING,
};

/** Where bash starts numbering the descriptors that `{name}>file` asks for. */
const FIRST_NAMED = 10;

/** What a redirect makes of which descriptors. */
export async function redirect(shell: Redirecting, redirection: Redirection): Promise<Redirect> {
  const { ctx, fs, descriptors } = shell;
  const { operator, target } = redirection;
  const numbers = (isClosing = false): number[] => [numberOf(shell, redirection, isClosing)];
  const feeding = (text: string): Redirect => {
    return { numbers: numbers(), descriptor: pipeOf(toBytes(text)), isNew: true };
  };
  if (target.type === 'HereDoc') {
    const parts = target.content.parts.map((part, index) => {
      if (!target.stripTabs || part.type !== 'Literal') return part;
      const indents = index === 0 ? /(^|\n)\t+/g : /(\n)\t+/g;
      return { ...part, value: part.value.replace(indents, '$1') };
    });
    return feeding(
      await expandWord(ctx, { type: 'Word', parts: [{ type: 'DoubleQuoted', parts }] }),
    );
  }
  if (operator === '<<<') return feeding(`${await expandWord(ctx, target)}\n`);

  const [word, ...others] = (await expandFields(ctx, target)).values;
  if (word === undefined || others.length > 0) throw new RedirectError('ambiguous redirect');
  if (operator.endsWith('&') && word === '-') {
    return { numbers: numbers(true), descriptor: CLOSED, isNew: false };
  }
  if (
    operator === '<&' ||
    (operator === '>&' && (redirection.fd !== null || /^\d+-?$/.test(word)))
  ) {
    const descriptor = descriptors.get(Number(word));
    if (!descriptor) throw new RedirectError(`${word}: Bad file descriptor`);
    return { numbers: numbers(), descriptor, isNew: false };
  }

  try {
    const opening = OPENINGS[operator] ?? WRITING;
    const isProtected = ctx.state.options.noclobber && opening === WRITING && operator !== '>|';
    if (isProtected && (await fs.find(word))?.kind === 'file') {
      throw new Error('cannot overwrite existing file');
    }
    // A stream that is named by its path stays the same stream, so a program knows where it prints.
    const named = fs.streamAt(word);
    const descriptor = named ?? (await fs.open(word, opening));
    return { numbers: operator.includes('&') ? [1, 2] : numbers(), descriptor, isNew: !named };
  } catch (cause) {
    throw new RedirectError(`${word}: ${reasonOf(cause)}`, { cause });
  }
}

function numberOf(
  { ctx, descriptors }: Redirecting,
  { fd, fdVariable, operator }: Redirection,
  isClosing: boolean,
): number {
  if (!fdVariable) return fd ?? (operator.startsWith('<') ? 0 : 1);
  if (isClosing) return Number(ctx.state.env.get(fdVariable));
  let number = FIRST_NAMED;
  while (descriptors.has(number)) number++;
  ctx.state.env.set(fdVariable, String(number));
  return number;
}
