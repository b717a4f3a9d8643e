// Every call takes one path: validate, prepare an action, put its effects to the gate, carry it out.
import { messageOf } from '../../base/errors';
import { snapshotOf } from '../../fs/snapshot';
import { respell } from '../../session/content/spellings';
import type { ToolCall } from '../../session/events';
import { mayHaveHooks } from '../../settings/hooks';
import { pathsIn, versionsOf } from '../tools/seen';
import type { Action, ReadAction, Tool } from '../tools/tool';
import type { Turn } from '../turn/turn';
import { parseArguments } from './arguments';
import { Call, type Caller, type Step } from './call';
import { performAction } from './perform';
import { resultOf, type Result } from './result';
import { changeStep, outsideStep, readStep, sessionStep } from './steps';

/** Takes one call as far as it may go. Whatever happens, the model gets a result. */
export function performCall(
  request: ToolCall,
  caller: Omit<Caller, 'tools'> & { readonly tools: readonly Tool[] },
  turn: Turn,
): Promise<Result> {
  const tool = caller.tools.find(({ name }) => name === request.name);

  async function perform(): Promise<Result> {
    const call = new Call(request.id, request.name, turn, caller, request.arguments);
    const result = await performAction(call, async () => {
      if (call.whyOff) return resultOf('denied', call.whyOff);
      if (!tool) throw unknownTool(request.name, caller.tools, turn);
      return stepFor(await prepare(tool, call), tool, call);
    });
    const seen = result.outcome !== 'denied' && call.seen?.length ? { seen: call.seen } : {};
    return { ...(await call.screen(result)), ...seen };
  }

  // A read tool of the project that keeps its order may run a program.
  const runsPrograms = tool?.scope === 'project' && tool.keepsOrder;
  return tool?.class === 'read' && !runsPrograms ? perform() : turn.changing.run(perform);
}

function unknownTool(name: string, tools: readonly Tool[], { open }: Turn): Error {
  if (!open) return new Error('No project is open, so there is no such tool.');
  const known = tools.map((tool) => tool.name).join(', ');
  return new Error(`There is no tool named ${name}. The tools are: ${known}.`);
}

async function prepare(tool: Tool, call: Call): Promise<Action> {
  const input = respell(tool.name, parseArguments(call.json));
  if (typeof input.why === 'string') call.why = input.why;
  if (tool.class !== 'read') await call.secrets.refuseMasks({ ...input, why: '' });
  if (tool.scope === 'session') return tool.prepare(input, call);

  await call.open.sandbox.sync();
  const snapshot = (call.snapshot = snapshotOf(call.branch));
  await call.secrets.project.learn(snapshot);
  const action = await tool.prepare(input, call).catch((error: unknown): ReadAction => {
    // An error can quote a file, so under a rule it is given only as a read of that file would be.
    const [paths, secrets] = [[...call.paths], call.secrets.among(call.paths)];
    if (call.turn.gate.isRuled({ tool: tool.name, class: 'read', paths, secrets })) {
      return { kind: 'read', read: () => Promise.reject(new Error(messageOf(error))) };
    }
    call.seen = versionsOf(snapshot.tree, call.paths);
    throw error;
  });
  const words = action.kind === 'command' ? pathsIn(action.line, action.cwd) : [];
  if (action.kind !== 'change') call.seen = versionsOf(snapshot.tree, [...call.paths, ...words]);
  return action;
}

async function stepFor(action: Action, tool: Tool, call: Call): Promise<Step | Result> {
  const hooks = mayHaveHooks(call.turn.settings()) ? await import('./hooks') : null;
  switch (action.kind) {
    case 'read':
      return readStep(action, call);
    case 'change':
      return (hooks?.editStep ?? changeStep)(action, call);
    case 'session':
      return sessionStep(action, call);
    case 'outside':
      if (!action.runsCode) return outsideStep(action, tool.class, call);
      return call.caller.tools?.some((each) => each.class === 'shell')
        ? outsideStep(action, 'shell', call)
        : resultOf('denied', 'Refused: this runs code, and you have no tool that may.');
    case 'command': {
      if (hooks && tool.name === 'run_command') return hooks.lineStep(action, call);
      // Rating a line takes the shell's whole parser, so it is loaded on first use.
      const { commandStep } = await import('./command');
      return commandStep(action, call);
    }
  }
}
