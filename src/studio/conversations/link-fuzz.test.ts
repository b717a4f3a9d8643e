// A stranger's link, from its bytes to all that a reader and a fork make of it.
import 'fake-indexeddb/auto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedBytes, damagedJson, runs } from '../../../e2e/support/damage';
import { createProject } from '../../store/catalog';
import { openDatabase } from '../../store/database';
import { Project } from '../../store/project';
import { walk } from '../../fs/tree';
import { auditOf } from '../../session/views/audit';
import { listConversations, SessionLog } from '../../session/log';
import { decision, ended, message, reply, result } from '../../session/log.fixture';
import { previewRestore } from '../../session/history/restore';
import { fetchSession } from '../../share/fetch-session';
import { forkSession } from '../../share/fork';
import { readSessionFile, UnreadableSession, writeSessionFile } from '../../share/format';
import { addressIn, INLINE } from '../../share/link';
import { openSession } from '../../share/open';
import { outlineOf } from '../../share/outline';
import { sessionOver } from '../../share/share.fixture';
import { transcriptOf } from '../../session/views/transcript';
import { historyOf, messagesOf } from '../../agent/context/history';

const sender = await sessionOver({ 'src/a': 'one', b: 'two' });
sender.add(message(), reply('', { d: 'dispatch_subagents' }));
sender.add({ type: 'subagent-started', callId: 'd', role: 'code', prompt: 'Go' });
sender.add({ ...reply('Mine', { w: 'delete' }), agent: 'e2' }, decision('w', { allowed: false }));
sender.add({ type: 'subagent-ended', agent: 'e2', reason: 'done' }, result('d'));
sender.checkpoint();
await sender.call('run_command', { command: 'x' }, 'exit 0', { 'src/a': 'three', b: null });
sender.add({ type: 'compaction', through: 'e1', summary: 'So', tokensBefore: 2, tokensAfter: 1 });
sender.add(ended());
const sent = await sender.share();

const refused = (error: unknown) => void expect(error).toBeInstanceOf(UnreadableSession);

test('a link damaged on the way is refused, or opens as it was sent', async () => {
  const damaged = damagedBytes(Buffer.from(sent.packed.fragment.slice(INLINE.length)));
  await fc.assert(
    fc.asyncProperty(damaged, async (data) => {
      const file = await fetchSession(addressIn(INLINE + data.toString()), '');
      const opened = await openSession(file).catch(refused);
      if (opened) expect(opened.session).toEqual(sent.session);
    }),
    runs(100),
  );
});

test('a link that says anything at all is refused, or can be read and forked', async () => {
  const { session, contents } = await readSessionFile(sent.packed.file);
  const database = await openDatabase();
  await fc.assert(
    fc.asyncProperty(damagedJson(session), async (damaged) => {
      const file = await writeSessionFile({ session: damaged, contents });
      const opened = await openSession(file).catch(refused);
      if (!opened) return;
      outlineOf(opened.session);

      const projectId = await createProject(database, await forkSession(file, async () => null));
      const project = await Project.open(database, projectId);
      for (const [path, node] of walk(project.main.tree)) {
        expect(path).not.toMatch(/(^|\/)\.\.?(\/|$)|\0/);
        if (node.kind === 'file')
          expect(await project.main.read(node.hash)).toHaveLength(node.size);
      }
      for (const { id } of await listConversations(database, projectId)) {
        const log = await SessionLog.open(database, { projectId, id }, () => {});
        messagesOf(historyOf(log.branch()));
        auditOf(log.events);
        for (const entry of transcriptOf(log.events, false)) {
          if (entry.kind === 'message') previewRestore(log, project, entry.id);
        }
      }
    }),
    runs(60),
  );
});
