import type { ProjectSecrets } from '../agent/secrets/project-secrets';
import {
  attemptsIn,
  describeAttempts,
  landAttempt,
  previewAttempt,
  sendAttempts,
} from './conversations/attempts';
import { Queue } from '../base/queue';
import type { Commands } from '../protocol/protocol';
import { previewRestore } from '../session/history/restore';
import type { Settings } from '../settings/settings';
import { codeCommands } from './answers/code';
import type { Conversation } from './conversations/conversation';
import { knowledgeCommands } from './answers/knowledge';
import type { GitCredentials } from './projects/git-credentials';
import { modelCommands } from './answers/models';
import type { OpenProject } from './projects/open-project';
import { previewCommands } from './answers/preview';
import { historyCommands } from './answers/history';
import { reviewCommands } from './answers/review';
import { projectCommands } from './projects/commands';
import type { Studio } from './studio';
import { toolCommands } from '../agent/tools/toolbox';

/** The commands as the worker has them. Crossing to the page makes each one asynchronous. */
export type WorkerCommands = {
  readonly [Name in keyof Commands]: (
    ...parameters: Parameters<Commands[Name]>
  ) => ReturnType<Commands[Name]> | Awaited<ReturnType<Commands[Name]>>;
};

export function commandsFor(
  git: GitCredentials,
  openStudio: (settings: () => Settings, moves: Queue) => Promise<Studio>,
): WorkerCommands {
  let settings: Settings;
  let started: Studio | undefined;
  /** Commands that replace the project or the conversation, or add to its log, never overlap. */
  const moves = new Queue();

  function studio(): Studio {
    if (started) return started;
    throw new Error("Sandlark could not open this browser's storage. Reload the page.");
  }

  function open(): OpenProject {
    const { open } = studio();
    if (open) return open;
    throw new Error('No project is open. Open a zip or a folder, or start an empty project.');
  }

  function conversation(): Conversation {
    const { conversation } = studio();
    if (conversation) return conversation;
    throw new Error('This conversation could not be opened. Start a new one.');
  }

  const secrets = (): ProjectSecrets => studio().conversations.knowledge.secrets;

  return {
    ...codeCommands(open),
    ...previewCommands(open, () => settings, secrets),
    ...knowledgeCommands(conversation),
    ...historyCommands(open),
    ...reviewCommands(open, () => settings, secrets),
    start(initial, opened) {
      settings = initial;
      return moves.run(async () => {
        started = await openStudio(() => settings, moves);
        await started.reopenLast(opened);
      });
    },
    async configure(changed) {
      settings = changed;
      await started?.conversations.configure();
    },
    configureGit: (changed) => git.configure(changed),
    closeGitQuestion: () => git.closeQuestion(),
    ...modelCommands(),
    ...toolCommands(() => studio().conversations.toolbox),

    createProject: (source) => moves.run(() => studio().createProject(source)),
    cancelImport: () => studio().importing.cancel(),
    openProject: (id, conversationId) => moves.run(() => studio().openProject(id, conversationId)),
    ...projectCommands(studio, open, moves),
    async shareSession(options, credentials) {
      const { shareSession } = await import('./conversations/share-session');
      return shareSession(studio(), options, credentials);
    },

    readContent: (hash) =>
      studio().conversation?.approvals.content(hash) ?? open().project.main.read(hash),
    saveFile: (path, bytes, base) => open().saveFile(path, bytes, base),

    openConversation: (id) => moves.run(() => studio().openConversation(id)),
    searchConversations: (words) => studio().conversations.search(words),
    send: (text, options, images = [], steers) =>
      moves.run(async () => {
        studio().open?.endEdit();
        await conversation().send({ text, options, images }, steers);
        await studio().conversations.announce();
      }),
    answerQuestions: (callId, answers) =>
      moves.run(() => conversation().answerQuestions(callId, answers)),
    unqueue: (id) => conversation().queue.take(id),
    stop: () => conversation().stop(),
    compact: () => moves.run(() => conversation().compact()),
    verifyAgain: () => moves.run(() => conversation().verifyAgain()),
    stopCall: (callId) => conversation().turn?.stoppers.get(callId)?.abort(),
    answer: (requestId, answer) => conversation().approvals.answer(requestId, answer),
    revokeGrant: (id) => conversation().grants.revoke(id),
    settleProposal: (eventId, apply, amendments) =>
      moves.run(async () => {
        // The preview may be showing the branch that this closes.
        await open().preview();
        await conversation().settleProposal(eventId, apply, amendments);
      }),

    sendAttempts: (text, models, images = []) =>
      moves.run(async () => {
        await sendAttempts(studio().conversations, conversation(), { text, images }, models);
        await studio().conversations.announce();
      }),
    describeAttempts: (eventId) =>
      describeAttempts(studio().conversations, attemptsIn(conversation(), eventId)),
    stopAttempts: (eventId) =>
      moves.run(async () => {
        for (const { conversationId } of attemptsIn(conversation(), eventId).attempts) {
          await (await studio().conversations.get(conversationId)).stop();
        }
      }),
    previewAttempt: (id) =>
      moves.run(async () =>
        id === null
          ? open().preview()
          : previewAttempt(open(), await studio().conversations.get(id)),
      ),
    landAttempt: (id, amendments) =>
      moves.run(async () => {
        await open().preview();
        await landAttempt(conversation(), await studio().conversations.get(id), amendments);
      }),

    killJob: (pid) => open().sandbox.jobs.kill(pid),
    runInTerminal: (name, line) => open().terminal(name).run(line),
    typeInTerminal: (name, text) => open().terminal(name).input(text),
    interruptTerminal: (name) => open().terminal(name).interrupt(),
    resizeTerminal: (name, size) => open().terminal(name).resize(size),
    completeInTerminal: (name, text) => open().terminal(name).complete(text),
    closeTerminal: (name) => studio().open?.closeTerminal(name),

    previewRestore: (eventId) =>
      previewRestore(conversation().log, studio().open?.project ?? null, eventId),
    restore: (eventId, scope) => moves.run(() => studio().conversations.restore(eventId, scope)),
  };
}
