import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../../e2e/support/seed';
import { scriptedModel } from '../../agent/agent.fixture';
import { splitByMarks } from '../../fs/kept';
import { lookup } from '../../fs/tree';
import { writeFiles } from '../../shell/project.fixture';
import { studioOver } from '../studio.fixture';

async function reviewOver(files: Record<string, string>, chosen = {}) {
  const page = await studioOver(files, await scriptedModel(), chosen);
  const textOf = async (entry) =>
    entry?.kind === 'file'
      ? Buffer.from(await page.commands.readContent(entry.hash)).toString()
      : entry?.kind;
  const sides = (changes) =>
    Promise.all(
      changes.map(async ({ path, before, after }) => [
        path,
        await textOf(before),
        await textOf(after),
      ]),
    );
  return Object.assign(page, {
    sides,
    write: (written: Record<string, string>) => writeFiles(page.studio.open.project.main, written),
    async fresh(pointId: string | null = null) {
      const changes = await page.commands.changesIn(pointId);
      return splitByMarks(changes, await page.commands.listMarks(), pointId).fresh;
    },
    async shell(line: string) {
      expect((await page.commands.runInTerminal('1', line)).exitCode).toBe(0);
    },
    comment(path: string, line: number, quote: string[], text: string, side = 'after') {
      const { hash } = lookup(page.studio.open.project.main.tree, path);
      return { id: text, path, text, passage: { side, hash, line, quote } };
    },
  });
}

test('a kept hunk changes no file, outlasts a reload and a tidying, and is what a revert goes back to', async () => {
  const page = await reviewOver({ a: '1\r\n2\r\n3\r\n' });
  await page.write({ a: 'one\r\n2\r\nthree\r\n' });
  const hunk = { before: [0, 1], after: [0, 1] };
  await page.commands.keep({ changes: await page.fresh(), hunk, pointId: null });
  await page.studio.open.project.tidy();
  await page.load();
  expect(await page.sides(await page.fresh())).toEqual([
    ['a', 'one\r\n2\r\n3\r\n', 'one\r\n2\r\nthree\r\n'],
  ]);

  await page.commands.revert({ changes: await page.fresh() }, null);
  expect([await page.files(), await page.fresh()]).toEqual([{ a: 'one\r\n2\r\n3\r\n' }, []]);
  await page.commands.unkeep(['a']);
  expect(await page.sides(await page.fresh())).toEqual([
    ['a', '1\r\n2\r\n3\r\n', 'one\r\n2\r\n3\r\n'],
  ]);
});

test('what is kept turn by turn, in any order, is kept since the import, and no turn’s diff runs backwards', () => {
  const version = (n: number) => ({ kind: 'file', hash: String(n), size: 1, mode: 0o644 }) as const;
  const change = (from: number, to: number) => ({
    path: 'a',
    before: version(from),
    after: version(to),
  });
  fc.assert(
    fc.property(fc.shuffledSubarray([0, 1, 2, 3]), (turns) => {
      const marks = turns.map((turn) => ({ ...change(turn, turn + 1), pointId: String(turn) }));
      const reached = [0, 1, 2, 3, 4].find((turn) => !turns.includes(turn));
      const { fresh } = splitByMarks([change(0, 4)], marks, null);
      expect(fresh).toEqual(reached === 4 ? [] : [change(reached, 4)]);

      const all = [...marks, { ...change(0, 4), pointId: null }];
      for (const turn of [0, 1, 2, 3]) {
        const own = change(turn, turn + 1);
        const left = splitByMarks([own], all, String(turn)).fresh;
        expect(left).toEqual(turns.includes(turn) ? [] : [own]);
      }
    }),
  );
});

test('the git views show all that is uncommitted, and a branch from where it left its base', async () => {
  const page = await reviewOver({ a: 'a\n', b: 'b\n', gone: 'gone\n', '.gitignore': '*.log\n' });
  expect(await page.commands.listGitBases()).toEqual([]);
  await page.shell(
    'git init -qb main; git config user.name A; git config user.email a@example.com',
  );
  expect(await page.commands.changesSince('HEAD')).toHaveLength(4);
  await page.shell(`git add . && git commit -qm first && git branch work &&
    echo later > b && git commit -qam later && git switch -q work &&
    echo committed > a && git commit -qam work && echo staged > a && git add a &&
    rm gone && mkdir d && echo new > d/new && echo noise > x.log`);
  expect(await page.commands.listGitBases()).toEqual([
    { ref: 'HEAD', label: 'Uncommitted' },
    { ref: 'refs/heads/main', label: 'work against main' },
  ]);
  const others = [
    ['d', undefined, 'directory'],
    ['d/new', undefined, 'new\n'],
    ['gone', 'gone\n', undefined],
  ];
  const since = async (ref: string) => page.sides(await page.commands.changesSince(ref));
  const { repository } = page.state.head;
  expect(await since('HEAD')).toEqual([['a', 'committed\n', 'staged\n'], ...others]);
  expect(await since('refs/heads/main')).toEqual([['a', 'a\n', 'staged\n'], ...others]);
  expect(page.state.head.repository).toBe(repository);

  await page.commands.revert({ changes: await page.commands.changesSince('HEAD') }, null);
  expect(await since('HEAD')).toEqual([]);
  expect(await page.files()).toMatchObject({ a: 'committed\n', 'x.log': 'noise\n' });
});

test('comments outlast a reload, and their message gives their places as the files now stand', async () => {
  const page = await reviewOver({ a: 'one\ntwo\n@three\n' });
  const comments = [
    page.comment('a', 2, ['two', '@three'], '1 moved'),
    page.comment('a', 1, ['one'], '2 rewritten'),
    page.comment('a', 9, ['nine'], '3 removed', 'before'),
    { id: '4', path: 'a', text: 'whole, see @a' },
  ];
  for (const comment of comments) await page.commands.saveComment(comment);
  await page.write({ a: 'zero\r\nuno\r\ntwo\r\n@three\r\n' });
  await page.load();
  expect(await page.commands.wordComments(await page.commands.listComments())).toBe(
    [
      'My comments on the changes:',
      'a:\nwhole, see @a',
      'a, formerly line 1 (changed since):\n> one\n2 rewritten',
      'a, lines 3-4:\n> two\n> \\@three\n1 moved',
      'a, formerly line 9 (removed):\n> nine\n3 removed',
    ].join('\n\n'),
  );
  await page.commands.deleteComments(comments.map(({ id }) => id));
  expect(await page.commands.listComments()).toEqual([]);
});

test('a quote gives the model no secret, and nothing that a rule keeps from it', async () => {
  const secret = 'k3J9x2Qm8Zr5Tv1Wb7Yd';
  const files = { '.env': `API_TOKEN=${secret}\n`, copy: `use(${secret})\n`, diary: 'I quit\n' };
  const page = await reviewOver(files, { rules: [{ effect: 'deny', path: 'diary' }] });
  const message = await page.commands.wordComments(
    Object.entries(files).map(([path, text]) => page.comment(path, 1, [text.trim()], 'Why?')),
  );
  expect(message).toBe(
    'My comments on the changes:\n\n.env, line 1:\nWhy?\n\ncopy, line 1:\n> use([masked:API_TOKEN])\nWhy?\n\ndiary, line 1:\nWhy?',
  );
});
