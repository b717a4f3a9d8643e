// Lines as models write them. What each must give is what bash and GNU's tools gave.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { casesIn, FIXTURE } from '../../../e2e/support/bash';
import { localSandboxes, openProject } from '../sandbox.fixture';
import { COMMANDS } from '../commands';
import { COREUTILS, FINDUTILS } from '../commands/program-names';

const nextSandbox = localSandboxes();

async function afterLine(line: string, settings = {}) {
  const project = await openProject({}, nextSandbox());
  await project.run(FIXTURE);
  const before = await project.contents();
  const result = await project.run(line, settings);
  return { ...result, before, after: await project.contents() };
}

test.each(casesIn('lines.jsonl'))('$command', async ({ command, stdout, exit }) => {
  expect(await afterLine(command)).toMatchObject({ stdout, exitCode: exit });
});

describe('files', () => {
  test.each([
    'rm -rf "$unset"',
    'rm -rfv ""',
    'find "" -delete',
    'chmod -R 700 ""',
    'mv nums.txt ""',
    'mv nums.txt nodir/',
    'cp nums.txt nodir/',
    'rm -rf nope/../src',
    'rm -rf src/..',
    'find . -mtime +7 -delete',
    'sed -i "s/1/2/;k" nums.txt',
    'ln -s /project/src /tmp/l; rm -rf /tmp/l',
    'set -u; for d in src; do rm -rf "$d/$unset"; done; rm nums.txt',
    'cp -P /project/nums.txt /tmp/n; ln -s /project/nums.txt /tmp/l; cp -a /tmp/l /tmp/m',
  ])('are as they were after %s', async (line) => {
    const { before, after } = await afterLine(line);
    expect(after).toEqual(before);
  });

  test.each([
    'sed -i 1d nums.txt',
    "sed -n 'w out' nums.txt",
    'awk \'{print > "out"}\' nums.txt',
    'sort -o out nums.txt',
    'find . -name nums.txt -delete',
    'tar cf out src',
    'zip -r out src',
    'gzip nums.txt',
    'diff -u nums.txt data.csv | patch nums.txt',
    "make -f <(printf 'a:\\n\\ttouch out\\n')",
  ])('are out of the reach of a read-only line: %s', async (line) => {
    const { before, after, stderr, exitCode } = await afterLine(line, {
      guard: { readOnly: true },
    });
    expect(after).toEqual(before);
    expect(stderr).toContain('allowed only to read');
    expect(exitCode).not.toBe(0);
  });

  test.each([
    'rg food',
    'grep -rs food .',
    'sed "r data.csv" /dev/null README.md > /dev/null',
    'awk \'BEGIN {getline x < "data.csv"; print x}\'',
    'jq -R . data.csv',
    'diff data.csv nums.txt',
    'tar cf - . | tar xOf - | grep food',
    'sort data.csv',
  ])('that a rule guards are not read by %s', async (line) => {
    const guard = { guardedPaths: ['data.csv'], allowPath: async () => 'A rule says no.' };
    const { stdout, stderr } = await afterLine(line, { guard });
    expect(stdout).toBe('');
    expect(stderr).toContain('A rule says no.');
  });

  test.each([
    'awk \'BEGIN {system("rm nums.txt")}\'',
    "make -f <(printf 'a:\\n\\trm nums.txt\\n')",
    "trap 'rm nums.txt' EXIT",
    'cat <(rm nums.txt)',
  ])('are kept when the guard refuses a command within %s', async (line) => {
    const allow = async ([name]) => (name === 'rm' ? 'No.' : null);
    const { before, after, ending } = await afterLine(line, { guard: { allow } });
    expect({ ending, after }).toEqual({ ending: 'refused', after: before });
  });

  test('stay within the folder that an archive is unpacked into', async () => {
    const line = `mkdir -p a/out b/l; ln -s ../.. a/l; echo new > b/l/nums.txt
      tar cf /tmp/t -C a l -C ../b l/nums.txt; tar xf /tmp/t -C a/out`;
    const { before, after, exitCode } = await afterLine(line);
    expect(after['nums.txt']).toBe(before['nums.txt']);
    expect(exitCode).toBe(2);
  });
});

describe('what is not implemented', () => {
  /** To these an unknown option is text, or means nothing, in bash too. */
  const INDIFFERENT = ['[', 'echo', 'false', 'test', 'true'];
  const REAL = [...COREUTILS, ...FINDUTILS, 'git', 'jq', 'rg'];
  const imitations = [...COMMANDS.keys()].filter(
    (name) => !REAL.includes(name) && !INDIFFERENT.includes(name) && !name.endsWith('sum'),
  );

  test.each(imitations)('is an error that names the option, in %s', async (name) => {
    const project = await openProject({ f: 'a\n' }, nextSandbox());
    for (const option of ['--no-such-option', '-Y']) {
      const { exitCode, stdout, stderr } = await project.run(`${name} ${option} f f`);
      expect({ stdout, failed: exitCode !== 0 }).toEqual({ stdout: '', failed: true });
      expect(stderr).toContain(option);
    }
  });

  test.each([
    'ls -lt',
    'find . -newer nums.txt',
    'find . -executable',
    'cp -u nums.txt data.csv',
    'touch -d yesterday nums.txt',
    '[ nums.txt -nt data.csv ]',
    '[[ nums.txt -ot data.csv ]]',
    'TZ=Asia/Tokyo date',
    'expr abc : a',
    'echo $((1 << 60))',
    "trap 'echo' DEBUG",
    'umask 077',
    'shopt -s cdspell',
    'ulimit -n 10',
    'read -Y x',
    'sed 1e nums.txt',
    "awk 'BEGIN {a[1][2] = 3}'",
    'awk \'BEGIN {FIELDWIDTHS = "1 2"}\'',
    "grep -P 'a++' nums.txt",
    "echo 'if (1) 2' | bc",
    "make -f <(echo 'vpath %.c src')",
    'diff -c nums.txt data.csv',
  ])('is said to be so by %s', async (line) => {
    const { exitCode, stdout, stderr } = await afterLine(line);
    expect({ stdout, failed: exitCode !== 0 }).toEqual({ stdout: '', failed: true });
    expect(stderr).toContain('not supported in this shell');
  });
});

describe('for any text', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', 'Ab c\n', '\n', 'é\r\n', '}\n', 'a'), { maxLength: 14 })
    .map((lines) => lines.join(''));

  test('patch makes the new file of the old one and their diff, and -R undoes that', async () => {
    await fc.assert(
      fc.asyncProperty(text, text, async (before, after) => {
        const project = await openProject(
          { a: before, b: after, f: before, g: after },
          nextSandbox(),
        );
        const { stderr } = await project.run('diff -u a b > p; patch -s f p; patch -sR g p');
        expect([stderr, await project.text('f'), await project.text('g')]).toEqual([
          '',
          after,
          before,
        ]);
      }),
      { numRuns: 40 },
    );
  });
});
