import { expect, onTestFinished } from 'vitest';
import { Approvals } from './gate/approvals';
import { startModelServer, type ScriptedReply } from '../../e2e/support/model-server';
import { lookup, walk } from '../fs/tree';
import { Branch } from '../fs/branch';

import { writeFiles, type FileMap } from '../shell/project.fixture';
import { localSandboxes } from '../shell/sandbox.fixture';
import { localSearch } from '../search/search.fixture';
import type { Answer, ApprovalRequest } from '../protocol/protocol';
import type { Settings } from '../settings/settings';
import { NO_WEB_SETTINGS } from '../settings/web';
import { Turn } from './turn/turn';
import { Grants } from './gate/grants';
import { performCall } from './pipeline/pipeline';
import { ProjectSecrets } from './secrets/project-secrets';
import { TOOLS } from './tools';

// Browsers have it, and Node 20 does not.
Promise.withResolvers ??= function withResolvers() {
  const settlers = {};
  const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  return { promise, ...settlers } as never;
};

export const ONCE: Answer = { allowed: true, scope: 'once' };
export const DENY: Answer = { allowed: false, note: '' };

/** The real pipeline, gate, tools and shell, over a workspace in memory. */
export async function pipelineOver(files: FileMap, chosen: Partial<Settings> = {}, runtimes?) {
  const workspace = new Branch();
  await writeFiles(workspace, files);
  const settings = (): Settings => ({
    model: null,
    mode: 'manual',
    planLocation: 'project',
    rules: [],
    profiles: [],
    web: NO_WEB_SETTINGS,
    ...chosen,
  });
  const sandbox = localSandboxes(runtimes)();
  const search = localSearch();
  const log = {
    events: [],
    branch: () => [],
    append: async (decision) => pipeline.decisions.push(decision),
  };
  const approvals = new Approvals((request) => {
    if (!request || (request.rehearsal?.exitCode === null && !pipeline.answersEarly)) return;
    if (pipeline.asked.at(-1)?.id === request.id) return;
    pipeline.asked.push(request);
    void Promise.resolve(pipeline.answer(request)).then((answer) =>
      approvals.answer(request.id, answer),
    );
  });
  const project = { main: workspace, hashOf: () => '' };
  const scope = {
    app: { settings, search, browser: (action, signal) => pipeline.browser(action, signal) },
    open: { project, sandbox },
    knowledge: { secrets: new ProjectSecrets(workspace) },
  };
  const turn = new Turn(
    { scope, log, approvals, grants: new Grants(() => {}), notices: { state() {}, output() {} } },
    { plan: false, dryRun: false },
    'Test',
  );

  let calls = 0;
  const pipeline = {
    workspace,
    sandbox,
    gate: turn.gate,
    stop: () => turn.stop(),
    asked: [] as ApprovalRequest[],
    decisions: [],
    /** Whether a card is answered without waiting for its rehearsal. */
    answersEarly: false,
    browser: undefined,
    tools: TOOLS,
    answer: ((): Answer => ONCE) as (request: ApprovalRequest) => Answer | Promise<Answer>,
    call: (name: string, input: object | string) =>
      performCall(
        {
          id: `call_${++calls}`,
          name,
          arguments: typeof input === 'string' ? input : JSON.stringify(input),
        },
        { tools: pipeline.tools },
        turn,
      ),
    run: (command: string, more = {}) => pipeline.call('run_command', { command, ...more }),
    paths: () => [...walk(workspace.tree)].map(([path]) => path),
    async bytes(path: string) {
      const node = lookup(workspace.tree, path);
      return node?.kind === 'file' ? Buffer.from(await workspace.read(node.hash)) : null;
    },
    text: async (path: string) => (await pipeline.bytes(path))?.toString() ?? null,
  };
  return pipeline;
}

export async function scriptedModel(...replies: ScriptedReply[]) {
  const server = await startModelServer();
  onTestFinished(async () => {
    // A turn left waiting would ask again during later tests, of whatever `fetch` they have.
    const isLeft = () => server.hanging?.destroyed ?? true;
    await expect
      .poll(isLeft, { interval: 2, message: 'A turn still waits for a reply' })
      .toBe(true);
    server.close();
  });
  server.script(...replies);
  return server;
}
