// validate → prepare → decide → ask → checkpoint → execute. The turn records what comes back.
import { messageOf } from '../../base/errors';
import { StaleError } from '../../fs/errors';
import { resolvePath } from '../../fs/resolve';
import { ScratchWorkspace } from '../../fs/workspace';
import type { ToolCall } from '../../session/events';
import { guardedPaths } from '../gate/rules';
import { browserInDryRun } from '../tools/browser';
import type {
  Action,
  ChangeAction,
  ProjectTool,
  ReadAction,
  SessionTool,
  Tool,
  ToolContext,
} from '../tools/tool';
import { parseArguments } from './arguments';
import { fitSections, withoutMiddle } from './bounds';
import {
  DRY_RUN_NOTE,
  resultOf,
  type PreparedCall,
  type Result,
  type SessionSurroundings,
  type Surroundings,
} from './call';
import { newErrorsIn } from './new-errors';
import { performOutside } from './outside';

/** Takes one call as far as it may go. Whatever happens, the model gets a result. */
export async function performCall(
  call: ToolCall,
  tools: readonly Tool[],
  around: Surroundings | SessionSurroundings,
): Promise<Result> {
  try {
    around.signal.throwIfAborted();
    if (around.settings().disabledTools?.includes(call.name)) {
      return resultOf('denied', `Refused: the user has switched ${call.name} off in Settings.`);
    }
    const tool = tools.find(({ name }) => name === call.name);
    if (tool?.scope === 'session') return await performOnSession(call, tool, around);
    if (!('workspace' in around)) throw new Error('No project is open, so there is no such tool.');
    if (!tool) {
      const known = tools.map(({ name }) => name).join(', ');
      throw new Error(`There is no tool named ${call.name}. The tools are: ${known}.`);
    }
    await around.sandbox.sync();
    const [action, prepared] = await prepare(call, tool, around);
    switch (action.kind) {
      case 'read':
        return await performRead(action, prepared, around);
      case 'change':
        return await performChange(action, prepared, around);
      case 'outside': {
        const outcome = await performOutside(action, { ...prepared, class: tool.class }, around);
        return 'kind' in outcome ? await performChange(outcome, prepared, around) : outcome;
      }
      case 'command': {
        // Rating a line takes the shell's whole parser, so it is loaded on first use.
        const { performCommand } = await import('./command');
        const result = await performCommand(action, prepared, around);
        const hasRun = result.outcome !== 'denied' && result.outcome !== 'withheld';
        if (hasRun) return { ...result, text: [result.text, ...(action.remarks ?? [])].join('\n') };
        if (!action.otherwise) return result;
        return await performRead(action.otherwise, prepared, around);
      }
    }
  } catch (error) {
    if (around.signal.aborted)
      return resultOf('stopped', 'The user stopped the turn. This call did nothing.');
    const advice = error instanceof StaleError ? ' Read it again before you change it.' : '';
    return resultOf('failed', withoutMiddle(messageOf(error) + advice, 'this error'));
  }
}

async function prepare(
  call: ToolCall,
  tool: ProjectTool,
  around: Surroundings,
): Promise<[Action, PreparedCall]> {
  const input = parseArguments(call.arguments);
  const { workspace, gate } = around;
  const { tree } = workspace;
  const paths = new Set<string>();
  const context: ToolContext = {
    snapshot: { tree, read: (hash) => workspace.read(hash) },
    resolve(written, last) {
      const path = resolvePath(tree, written, last);
      paths.add(resolvePath(tree, written, 'keep')).add(path);
      return path;
    },
    guarded: guardedPaths(tool.name, around.settings()),
    mounts: around.sandbox,
    search: around.search,
    json: call.arguments,
    settings: around.settings(),
    browser: around.dryRun ? browserInDryRun : around.browser,
    session: around.session,
    signal: around.signal,
  };

  const action = await tool.prepare(input, context).catch((error: unknown): ReadAction => {
    // An error can quote a file, so under a rule it is given only as a read of that file would be.
    if (!gate.isRuled({ tool: tool.name, class: 'read', paths: [...paths] })) throw error;
    return { kind: 'read', read: () => Promise.reject(new Error(messageOf(error))) };
  });
  return [action, { callId: call.id, tool: tool.name, why: whyOf(input), paths: [...paths] }];
}

function whyOf(input: Record<string, unknown>): string {
  return typeof input.why === 'string' ? input.why : '';
}

async function performOnSession(
  call: ToolCall,
  tool: SessionTool,
  around: SessionSurroundings,
): Promise<Result> {
  const { gate, session, settings, signal } = around;
  const input = parseArguments(call.arguments);
  const action = await tool.prepare(input, {
    json: call.arguments,
    settings: settings(),
    session,
    signal,
  });
  const prepared = {
    callId: call.id,
    tool: tool.name,
    class: tool.class,
    why: whyOf(input),
    paths: [],
  };
  if (action.kind === 'outside') return performOutside<never>(action, prepared, around);
  const refusal = await gate.decide({
    ...prepared,
    targets: [],
    identity: JSON.stringify([tool.name, { ...input, why: '' }]),
    evidence: () => ({ target: call.arguments }),
  });
  if (refusal) return resultOf('denied', refusal);
  const text = withoutMiddle(await action.act(session), 'this result');
  return resultOf(session.signal.aborted ? 'stopped' : 'done', text);
}

async function performRead(
  action: ReadAction,
  call: PreparedCall,
  { gate }: Surroundings,
): Promise<Result> {
  const targets = call.paths.map((path) => path || '.');
  const refusal = await gate.decide({
    ...call,
    class: 'read',
    targets,
    identity: JSON.stringify(['read', targets]),
    evidence: () => ({ target: targets.join(', ') }),
  });
  if (refusal) return resultOf('denied', refusal);
  const sections = await action.read();
  const images = sections.flatMap(({ image }) => image ?? []);
  return { ...resultOf('done', fitSections(sections)), ...(images.length > 0 && { images }) };
}

async function performChange(
  action: ChangeAction,
  call: PreparedCall,
  around: Surroundings,
): Promise<Result> {
  const { changeSet, target, warnings } = action;
  const { changes } = changeSet;
  const changed = changes.map(({ path }) => path);
  const subject = { ...call, class: action.class, paths: [...call.paths, ...changed] };
  if (changes.length === 0 && !around.gate.isRuled(subject)) {
    return resultOf('done', `Nothing to do: ${target} is already as asked.`);
  }

  const refusal = await around.gate.decide({
    ...subject,
    targets: changed,
    identity: JSON.stringify(changes.map(({ path, after }) => [path, after])),
    evidence: () => ({ target, changeSet, warnings }),
  });
  if (refusal) return resultOf('denied', refusal);

  // What a running job changed while the card was open counts against the pre-images too.
  await around.sandbox.sync();
  around.signal.throwIfAborted();
  const before = new ScratchWorkspace(around.workspace);
  await around.workspace.commit(changeSet);
  const summary = action.summary + (await newErrorsIn(target, before, around));
  return around.dryRun
    ? resultOf('withheld', `${summary}\n${DRY_RUN_NOTE}`, changes)
    : resultOf('done', summary, changes);
}
