// Two conversations, jobs, the editor, terminals and forks at once, against a plain model.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { scriptedModel } from '../../agent/agent.fixture';
import { newCause, undoPointsOf } from '../../fs/journal';
import { encodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { writeFiles } from '../../shell/project.fixture';
import { readJournal } from '../../store/journal';
import { studioOver } from '../studio.fixture';

/** A file has two lines that change, far enough apart to be merged. */
const textOf = (top: string, bottom = top) => `${top}\n1\n2\n3\n${bottom}\n`;
const withLine = (text: string, line: number, word: string) =>
  text.split('\n').with(line, word).join('\n');

const FILES = { a: textOf('a'), b: textOf('b'), '.gitignore': 'c\n' };
const KINDS = {
  begin: ['type', 'fork', 'job', 'agentJob', 'ask'],
  now: ['terminal', 'tool', 'command', 'chat', 'restore', 'restore', 'redo', 'revert'],
  other: ['finish', 'finish', 'finish', 'finish', 'finish', 'switch', 'switch', 'reload'],
};
const step = fc.record({
  kind: fc.constantFrom(...Object.values(KINDS).flat()),
  path: fc.constantFrom('a', 'b', 'c'),
  line: fc.constantFrom(0, 4),
  scope: fc.constantFrom('both', 'files', 'conversation'),
  pick: fc.nat(),
});

/** The files as an object, the journal as a list, and each transcript as a list. All are copied whole. */
class Model {
  files: Record<string, string> = FILES;
  points = new Map<object, Record<string, (string | undefined)[]>>();
  shown = [[], []];
  last = null;

  change(cause: object, next: Record<string, string | undefined>) {
    for (const [path, text] of Object.entries(next)) {
      if (text === this.files[path]) continue;
      const point = this.points.get(cause) ?? {};
      point[path] = [path in point ? point[path][0] : this.files[path], text];
      this.points.set(cause, point);
      this.files = { ...this.files, [path]: text };
      if (text === undefined) delete this.files[path];
      this.last = cause;
    }
  }

  /** The file with one line of it changed since `base`, unless someone else changed that line. */
  merged(path: string, base: string, line: number, word: string) {
    const now = this.files[path];
    return now?.split('\n')[line] === base.split('\n')[line] ? withLine(now, line, word) : null;
  }

  undoPoints() {
    return [...this.points.values()]
      .map((point) => Object.entries(point).filter(([, [before, after]]) => before !== after))
      .filter((changes) => changes.length > 0)
      .map(Object.fromEntries);
  }
}

async function play(steps, server) {
  const page = await studioOver(FILES, server);
  const model = new Model();
  const conversations = [page.state.conversationId, crypto.randomUUID()];
  let side = 0;
  /** What has begun and has yet to land. A restore of the files ends those that run. */
  let unfinished: { finish: () => Promise<unknown>; runs?: true; side?: number }[] = [];
  const main = () => page.studio.open.project.main;
  const shell = (line: string) => page.commands.runInTerminal('1', line);

  async function finish(each) {
    unfinished = unfinished.filter((other) => other !== each);
    await each?.finish();
  }

  async function sendMessage(text: string, calls, send = page.turn) {
    await finish(unfinished.find((each) => each.side === side));
    const shown = model.shown[side];
    model.shown[side] = [...shown, { text, shown, files: model.files }];
    if (model.last?.typedIn) model.last = null;
    await send(text, calls);
  }

  async function jump(id: string, to, scope: string) {
    await page.commands.restore(id, scope);
    unfinished = unfinished.filter((each) =>
      scope === 'conversation' ? each.side !== side : !each.runs,
    );
    const left = { scope, files: model.files, shown: model.shown[side] };
    if (scope !== 'conversation')
      model.change({}, { c: undefined, a: undefined, b: undefined, ...to.files });
    model.shown[side] = [...(scope === 'files' ? left.shown : to.shown), { left }];
  }

  async function undoPoints() {
    const textIn = async (entry) =>
      entry ? Buffer.from(await main().read(entry.hash)).toString() : undefined;
    const points = undoPointsOf(await readJournal(page.database, page.studio.projectId));
    const listed = points
      .filter(({ changes }) => changes.length > 0)
      .map(async ({ changes }) => {
        const pairs = changes.map(async ({ path, before, after }) => [
          path,
          [await textIn(before), await textIn(after)],
        ]);
        return Object.fromEntries(await Promise.all(pairs));
      });
    return Promise.all(listed);
  }

  for (const [index, { kind, path, line, scope, pick }] of steps.entries()) {
    const [word, base, cause] = [`v${index}`, model.files[path], {}];
    const writing = `printf '${textOf(word).replaceAll('\n', '\\n')}' > ${path}`;
    const picked = (list) => pick % list.length;

    if (kind === 'type' && base) {
      const entry = lookup(main().tree, path);
      unfinished.push({
        async finish() {
          const text = model.merged(path, base, line, word);
          const saved = await page.commands.saveFile(
            path,
            encodeText(withLine(base, line, word)),
            entry,
          );
          expect(saved !== null).toBe(text !== null);
          const goesOn = model.last?.typedIn === path;
          if (text) model.change(goesOn ? model.last : { typedIn: path }, { [path]: text });
        },
      });
    } else if (kind === 'fork' && base) {
      const fork = main().fork();
      await writeFiles(fork, { [path]: withLine(base, line, word) });
      unfinished.push({
        async finish() {
          const text = model.merged(path, base, line, word);
          const { conflicts } = await fork.land(fork.diff(), newCause('Fork'));
          expect(conflicts).toEqual(text ? [] : [path]);
          if (text) model.change(cause, { [path]: text });
          else {
            model.last = null;
            expect(page.problems.splice(0)).toHaveLength(1);
          }
        },
      });
    } else if (kind === 'job' || kind === 'agentJob') {
      const job = `(until [ -e /tmp/${word} ]; do sleep 0.02; done; sleep 0.001; ${writing}) &`;
      await (kind === 'job' ? shell(job) : sendMessage(word, [run(job), say('Done')]));
      const { jobs } = page.studio.open.sandbox;
      const { pid } = jobs.list().at(-1);
      unfinished.push({
        runs: true,
        async finish() {
          await shell(`touch /tmp/${word}`);
          expect(await jobs.exitCodeOf(pid)).toBe(0);
          model.change(cause, { [path]: textOf(word) });
        },
      });
    } else if (kind === 'ask' && base && !unfinished.some((each) => each.side === side)) {
      await sendMessage(word, [call('delete', { paths: [path] })], page.send);
      const { id } = await page.until(() => page.state.approval);
      const { conversation } = page.studio;
      unfinished.push({
        runs: true,
        side,
        async finish() {
          server.script(say('Done'));
          conversation.approvals.answer(id, { allowed: true, scope: 'once' });
          await page.until(() => !conversation.turn);
          if (model.files[path] === base) model.change(cause, { [path]: undefined });
        },
      });
    } else if (kind === 'finish') {
      await finish(unfinished[picked(unfinished)]);
    } else if (kind === 'terminal') {
      await shell(base ? `rm ${path}` : writing);
      model.change(cause, { [path]: base ? undefined : textOf(word) });
    } else if (kind === 'tool' || kind === 'command') {
      const tool = call('write_file', { path, content: textOf(word) });
      await sendMessage(word, [kind === 'tool' ? tool : run(writing), say('Done')]);
      model.change(cause, { [path]: textOf(word) });
    } else if (kind === 'chat') {
      await sendMessage(word, [say('Done')]);
    } else if (kind === 'restore' && page.entries('message').length > 0) {
      const messages = model.shown[side].filter(({ text }) => text);
      await jump(page.entries('message')[picked(messages)].id, messages[picked(messages)], scope);
    } else if (kind === 'redo' && page.entries('restored').length > 0) {
      const jumps = model.shown[side].filter(({ left }) => left);
      const { left } = jumps[picked(jumps)];
      await jump(page.entries('restored')[picked(jumps)].id, left, left.scope);
    } else if (kind === 'revert') {
      // Any point, by anyone, that nothing has written over since.
      const all = model.undoPoints();
      const point = Object.entries(all[picked(all)] ?? {});
      if (point.length === 0 || point.some(([name, [, after]]) => model.files[name] !== after))
        continue;
      const points = undoPointsOf(await readJournal(page.database, page.studio.projectId));
      const { id, changes } = points.filter((each) => each.changes.length > 0)[picked(all)];
      await page.commands.revert({ changes }, id);
      model.change(cause, Object.fromEntries(point.map(([name, [before]]) => [name, before])));
    } else if (kind === 'switch') {
      await page.commands.openConversation(conversations[(side = 1 - side)]);
    } else if (kind === 'reload') {
      await page.studio.conversations.close();
      await page.studio.open.close();
      await page.load();
      [unfinished, model.last] = [[], null];
    }

    expect(await page.files()).toEqual(model.files);
    expect(await undoPoints()).toEqual(model.undoPoints());
    expect(page.entries('message').map(({ event }) => event.text)).toEqual(
      model.shown[side].flatMap(({ text }) => text ?? []),
    );
  }

  await page.studio.conversations.close();
  await page.studio.open.sandbox.mount(main()).stopAll();
  await page.commands.revert({ changes: await page.commands.changesIn(null) }, null);
  expect(await page.files()).toEqual(FILES);
  expect([...page.problems, ...server.faults]).toEqual([]);
}

test(
  'the files, the journal and the transcripts are what a plain model says',
  { timeout: 600_000 },
  async () => {
    const server = await scriptedModel();
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), (steps) =>
        play(steps, server),
      ),
      { numRuns: 25 * Number(process.env.FUZZ ?? 1), endOnFailure: true },
    );
  },
);
