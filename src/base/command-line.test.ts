import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { operandsOf, readCommandLine } from './command-line';

const GRAMMAR = { valued: ['-e', '--expression'], attached: ['-i', '--in-place'] };
const WORDS = [
  ...['-n', '-e', '-i', '-ne', '-ni', '-en', '-nefoo', '-e-', '-e=x', '-i.bak', '-nie'],
  ...['--quiet', '--expression', '--expression=', '--expression=a=b', '--in-place'],
  ...['--in-place=.bak', '--', '-', 'file', ''],
];

const isGnu = spawnSync('getopt', ['--test']).status === 4;

/** As `getopt` prints it, or `null` if a value is missing. */
function normalised(args: string[], inOrder: boolean) {
  const line = readCommandLine(args, { ...GRAMMAR, inOrder });
  const options = line.parsed.filter(({ name }) => name);
  if (options.some(({ name, value }) => GRAMMAR.valued.includes(name) && value === undefined)) {
    return null;
  }
  const written = options.map(({ name, value = '' }) =>
    Object.values(GRAMMAR).flat().includes(name) ? ` ${name} '${value}'` : ` ${name}`,
  );
  return [...written, ' --', ...operandsOf(line).map((word) => ` '${word}'`), '\n'].join('');
}

test.skipIf(!isGnu)('reads any arguments as GNU getopt does @extended', () => {
  const property = fc.property(
    fc.array(fc.constantFrom(...WORDS)),
    fc.boolean(),
    (args, inOrder) => {
      const spec = ['-o', `${inOrder ? '+' : ''}ne:i::`, '-l', 'quiet,expression:,in-place::'];
      const { status, stdout } = spawnSync('getopt', [...spec, '--', ...args], {
        encoding: 'utf8',
      });
      expect(normalised(args, inOrder)).toBe(status === 0 ? stdout : null);
    },
  );
  fc.assert(property, { numRuns: 50 });
});

test('a dash within a group of letters hides none of the options after it', () => {
  const { parsed, rest } = readCommandLine(['-qO-', '--post-file=.env'], { valued: [] });
  expect([parsed.at(-1), rest]).toEqual([{ name: '--post-file', value: '.env' }, undefined]);
});

test('a long option with no name keeps its value apart', () => {
  const { parsed } = readCommandLine(['--=x'], { valued: [] });
  expect(parsed).toEqual([{ name: '--', value: 'x' }]);
});
