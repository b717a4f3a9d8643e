import { expect, onTestFinished, test } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { listConversations, SessionLog } from '../../session/log';
import { NO_PROJECT } from '../../session/opened';
import { scriptedModel } from '../../agent/agent.fixture';
import { studioOver } from '../studio.fixture';

const write = (path: string) => call('write_file', { path, content: '' });
const last = (page, kind: string) => page.entries(kind).at(-1).id;

async function withJob() {
  const page = await studioOver({}, await scriptedModel());
  onTestFinished(() => page.studio.open.close());
  const jobs = () => page.studio.open.sandbox.jobs.list();
  return { page, jobs, startJob: () => page.commands.runInTerminal('t', 'sleep 600 &') };
}

test('a redo that moves files stops the jobs, whatever scope is asked for', async () => {
  const { page, jobs, startJob } = await withJob();
  await page.turn('Write', [write('a'), say('Done')]);
  await page.commands.restore(last(page, 'message'), 'both');
  await startJob();
  await page.commands.restore(last(page, 'restored'), 'conversation');
  expect([await page.files(), jobs()]).toEqual([{ a: '' }, []]);
});

test('a redo that moves no file, or a restore that is refused, stops no job', async () => {
  const { page, jobs, startJob } = await withJob();
  await page.turn('Hello', [say('Hello')]);
  await page.commands.restore(last(page, 'message'), 'conversation');
  await startJob();
  await page.commands.restore(last(page, 'restored'), 'both');
  await expect(page.commands.restore('gone', 'both')).rejects.toThrow('no longer part');
  expect(jobs()).toHaveLength(1);
});

test('a message typed during a summary is sent, although a turn was stopped before', async () => {
  const model = await scriptedModel();
  const page = await studioOver({}, model);
  await page.turn('One', [say('First')]);
  await page.commands.stop();
  model.script(say('Summary'), say('Second'));
  await page.commands.compact();
  await page.send('Two', []);
  await page.until(() => !page.state.busy && page.events.some(({ type }) => type === 'compaction'));
  expect(page.state.queue).toEqual([]);
  await page.until(() => page.entries('reply').length === 2);
});

test('with no project to lock, a second tab cannot write over a conversation', async () => {
  const page = await studioOver({}, await scriptedModel());
  await page.studio.closeProject();
  await page.turn('One', [say('First')]);
  const key = { projectId: NO_PROJECT, id: page.state.conversationId };
  const otherTab = await SessionLog.open(page.database, key, () => {});
  await otherTab.append({ type: 'user-message', text: 'Two', plan: false, dryRun: false });

  await expect(page.send('Three', [])).rejects.toThrow('another tab');
  await page.load();
  expect(page.entries('message').map(({ event }) => event.text)).toEqual(['One', 'Two']);
});

test('a fork is listed although its log starts with what an undone job did', async () => {
  const page = await studioOver({}, await scriptedModel());
  onTestFinished(() => page.studio.open.close());
  await page.turn('Start', [run('(touch a; sleep 600) &'), say('Started')]);
  await page.until(async () => 'a' in (await page.files()));
  await page.commands.restore(last(page, 'message'), 'conversation');
  await page.studio.open.sandbox.mount(page.studio.open.project.main).stopAll();
  await page.until(() => page.events.at(-1).type === 'job-changes');
  await page.turn('Again', [say('Done')]);

  const options = { scope: 'full', includePrivate: false, showFlagged: false, includeFlagged: [] };
  const { file } = await page.commands.shareSession(options, { current: [], former: [] });
  await page.commands.createProject({ kind: 'session', file, withClone: false });
  expect(await listConversations(page.database, page.studio.projectId)).toMatchObject([
    { title: 'Again' },
  ]);
});

test('one damaged conversation does not keep the others from being searched', async () => {
  const page = await studioOver({}, await scriptedModel());
  await page.turn('Damaged', [say('Yes')]);
  const damaged = `event/${page.studio.projectId}/${page.state.conversationId}/000000001`;
  await page.commands.openConversation(null);
  await page.turn('Whole', [say('Yes')]);
  await page.database.put([[damaged, {}]]);
  expect(await page.studio.conversations.search('whole')).toHaveLength(1);
});

const refusal = (message: string) => ({ error: { status: 400, body: { error: { message } } } });

test('an option that the model refused is not sent again in the conversation', async () => {
  const model = await scriptedModel();
  const page = await studioOver({}, model);
  await page.turn('One', [refusal('Unknown field: stream_options'), say('First')]);
  await page.turn('Two', [say('Second')]);
  await page.commands.openConversation(null);
  await page.turn('Three', [say('Third')]);
  expect(model.requests.map((body) => 'stream_options' in body)).toEqual([
    true,
    false,
    false,
    true,
  ]);
});

test('a window learned from an overflow holds for later turns', async () => {
  const model = await scriptedModel();
  const page = await studioOver({ long: 'word '.repeat(5500) }, model);
  const read = call('read_file', { path: 'long' });
  const overflow = refusal("This model's maximum context length is 8000 tokens.");
  await page.turn('One', [read, overflow, say('First')]);
  await page.turn('Two', [read, say('Second')]);
  expect(JSON.stringify(model.requests.at(-1)).length).toBeLessThan(8000 * 4);
});

const HANGING = { text: 'Wait', finish: 'hang' };
const queued = (page) => page.state.queue.map(({ message }) => message.text);
const said = (page) => page.entries('message').map(({ event }) => event.text);

test('queued messages outlast a reload and a change of project, held, until they are sent', async () => {
  const page = await studioOver({}, await scriptedModel());
  const { projectId } = page.studio;
  const image = { mediaType: 'image/png', data: 'AAAA' };
  await page.send('One', [HANGING]);
  await page.commands.send('Two', { plan: true, dryRun: false }, [image]);
  for (const text of ['Three', 'Four']) await page.send(text, []);
  await page.commands.unqueue(page.state.queue[1].id);
  await page.until(() => page.state.reply);

  await page.commands.createProject({ kind: 'empty' });
  expect(queued(page)).toEqual([]);
  await page.commands.openProject(projectId);
  expect(queued(page)).toEqual(['Two', 'Four']);
  await page.load();
  expect(page.state).toMatchObject({ busy: false });
  expect(await page.commands.unqueue(page.state.queue[0].id)).toEqual({
    text: 'Two',
    options: { plan: true, dryRun: false },
    images: [image],
  });

  await page.send('Five', [say('Yes'), say('Yes')]);
  await page.until(() => !page.state.busy && said(page).length === 3);
  await page.load();
  expect([said(page), queued(page)]).toEqual([['One', 'Five', 'Four'], []]);
});

test('a conversation begun with no project goes on in the one that is made from it', async () => {
  const page = await studioOver({}, await scriptedModel());
  await page.commands.openProject(NO_PROJECT);
  await page.send('Plan a site', [HANGING]);
  await page.send('Later', []);
  await page.until(() => page.state.reply);
  await page.commands.renameConversation(NO_PROJECT, page.state.conversationId, ' My  site ');
  await page.commands.createProject({ kind: 'empty' });
  expect([said(page), queued(page)]).toEqual([['Plan a site'], ['Later']]);
  expect(page.state.conversations).toMatchObject([{ title: 'My site' }]);
  expect(
    (await page.database.keys('')).filter((key) =>
      key.includes(`/none/${page.state.conversationId}`),
    ),
  ).toEqual([]);

  await page.commands.unqueue(page.state.queue[0].id);
  await page.turn('Make it', [write('a'), say('Made')]);
  await page.commands.restore(page.entries('message')[0].id, 'both');
  expect(await page.files()).toEqual({});
});

test('a conversation with no project is listed, and opens, after another project was opened', async () => {
  const page = await studioOver({}, await scriptedModel());
  const { projectId } = page.studio;
  await page.commands.openProject(NO_PROJECT);
  await page.turn('A question', [say('An answer')]);
  await page.commands.openProject(projectId);
  const { id, name, conversations } = (await page.commands.describeProjects()).at(-1);
  expect(name).toBe('No project');
  await page.commands.openProject(id, conversations[0].id);
  expect([page.state.project, said(page)]).toEqual([null, ['A question']]);
});
