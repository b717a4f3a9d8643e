import 'fake-indexeddb/auto';
import { expect, onTestFinished } from 'vitest';
import type { ScriptedReply } from '../../../e2e/support/model-server';
import { createProject } from '../../store/catalog';
import { openDatabase } from '../../store/database';
import { Project } from '../../store/project';
import { lookup } from '../../fs/tree';
import { Branch } from '../../fs/branch';

import { GitCommand } from '../../shell/git/git-command';
import { writeFiles, type FileMap } from '../../shell/project.fixture';
import { localSandboxes } from '../../shell/sandbox.fixture';
import { localSearch } from '../../search/search.fixture';
import type { EventOf, SessionEvent } from '../../session/events';
import { SessionLog } from '../../session/log';
import type { ServerStatus } from '../../settings/mcp';
import type { Answer, ApprovalRequest } from '../../protocol/protocol';
import type { Settings } from '../../settings/settings';
import { NO_WEB_SETTINGS } from '../../settings/web';
import { ONCE, scriptedModel } from '../../agent/agent.fixture';
import { Conversation } from './conversation';
import { openQueueStore } from './message-queue';
import { Knowledge } from '../../agent/knowledge/knowledge';
import { connectModel } from '../../agent/models/connect';
import { Notices } from '../notices';
import { Toolbox } from '../../agent/tools/toolbox';

/** A real conversation, store, gate and shell, in Full mode, against the scripted model server. */
export async function conversationOver(
  files: FileMap,
  { contextTokens, ...chosen }: Partial<Settings> & { contextTokens?: number } = {},
  events: SessionEvent[] = [],
) {
  const server = await scriptedModel();
  const database = await openDatabase();
  const start = new Branch();
  await writeFiles(start, files);
  const { tree } = start;
  const { contents } = start.diff();
  const id = await createProject(database, { name: 'project', tree, contents });
  const project = await Project.open(database, id);
  const sandbox = localSandboxes()(new GitCommand());
  const settings = {
    model: { format: 'chat', baseUrl: server.baseUrl, name: 'scripted', apiKey: '', contextTokens },
    mode: 'full',
    memory: false,
    planLocation: 'browser',
    rules: [],
    profiles: [],
    web: NO_WEB_SETTINGS,
    ...chosen,
  } as Settings;

  let rest = Promise.withResolvers<void>();
  const notices = new Notices((notice) => {
    if (notice.type === 'problem') chat.problems.push(notice.message);
    if (notice.type !== 'state') return;
    const { approval, busy } = notice.state;
    if (busy === false) rest.resolve();
    if (!approval || approval.rehearsal?.exitCode === null) return;
    chat.asked.push(approval);
    void Promise.resolve(chat.answer(approval)).then((answer) =>
      conversation.approvals.answer(approval.id, answer),
    );
  });
  const log = new SessionLog(
    events,
    async () => {},
    (event) => notices.event(event),
  );
  const search = localSearch();
  const toolbox = new Toolbox({
    settings: () => settings,
    project: null,
    onStatus: (statuses) => (chat.mcpServers = statuses),
  });
  const conversation = new Conversation(
    {
      app: { settings: () => settings, search },
      open: { project, sandbox },
      knowledge: new Knowledge(database, project, () => settings),
      toolbox,
    },
    log,
    await openQueueStore(database, { projectId: 'fixture', id: crypto.randomUUID() }),
    notices,
    () => connectModel(settings.model),
  );

  async function untilIdle(begin: () => Promise<void>) {
    rest = Promise.withResolvers();
    await begin();
    await rest.promise;
  }

  const chat = {
    server,
    project,
    sandbox,
    search,
    log,
    conversation,
    asked: [] as ApprovalRequest[],
    settings,
    mcpServers: [] as readonly ServerStatus[],
    problems: [] as string[],
    answer: ((): Answer => ONCE) as (request: ApprovalRequest) => Answer | Promise<Answer>,
    options: { plan: false, dryRun: false },
    /** Runs a whole turn, and gives how it ended. */
    async send(text: string, ...replies: ScriptedReply[]) {
      server.script(...replies);
      await untilIdle(() => conversation.send({ text, options: chat.options, images: [] }));
      return chat.events('turn-ended').at(-1);
    },
    compact: () => untilIdle(() => conversation.compact()),
    events: <Type extends SessionEvent['type']>(type: Type) =>
      log.events.filter((event) => event.type === type) as EventOf<Type>[],
    /** The last message of the latest request. */
    told: (): string => server.requests.at(-1).messages.at(-1).content,
    async text(path: string) {
      const node = lookup(project.main.tree, path);
      return node?.kind === 'file'
        ? Buffer.from(await project.main.read(node.hash)).toString()
        : null;
    },
  };
  onTestFinished(async () => {
    await conversation.close();
    await toolbox.close();
    await sandbox.dispose();
    expect(server.faults).toEqual([]);
  });
  return chat;
}
