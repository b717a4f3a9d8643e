// For each kind of action but a command: the effects that it declares, and how it is carried out.
import { amendmentsInWords } from './amendments';
import { amend } from '../../fs/amend';
import { messageOf } from '../../base/errors';
import { snapshotOf } from '../../fs/snapshot';
import type { ActionClass } from '../../settings/rules';
import type { Decision, Effects } from '../gate/gate';
import { grantForClass } from '../gate/grants';
import type { ChangeAction, OutsideAction, ReadAction, Reply, SessionAction } from '../tools/tool';
import { rulesFor } from '../web/permission';
import { fitSections, withoutMiddle } from './bounds';
import type { Call, Step } from './call';
import { changesInWords, conflictsInWords } from './command-report';
import { CallFork, type Fate } from './landing';
import { newErrorsIn } from './new-errors';
import { DRY_RUN_NOTE, resultOf, type Result } from './result';

const STOPPED = 'The user stopped this call after it was sent. It may have taken effect.';

export function readStep(action: ReadAction, call: Call): Step {
  const targets = [...call.paths].map((path) => path || '.');
  const secrets = call.secrets.among(call.paths);
  return {
    effects: {
      class: 'read',
      secrets,
      targets,
      identity: JSON.stringify(['read', targets]),
      evidence: () => ({ target: targets.join(', ') }),
    },
    async carryOut() {
      call.secrets.allow(secrets);
      const sections = await action.read();
      const images = sections.flatMap(({ image }) => image ?? []);
      return { ...resultOf('done', fitSections(sections)), ...(images.length > 0 && { images }) };
    },
  };
}

export function sessionStep({ input, act }: SessionAction, call: Call): Step {
  return {
    effects: {
      class: 'read',
      targets: [],
      identity: JSON.stringify([call.tool, { ...input, why: '' }]),
      evidence: () => ({ target: JSON.stringify(input) }),
    },
    async carryOut() {
      const text = withoutMiddle(await act(), 'this result');
      return resultOf(call.turn.signal.aborted ? 'stopped' : 'done', text);
    },
  };
}

export function changeStep(action: ChangeAction, call: Call): Step | Result {
  const { changeSet, target, warnings } = action;
  const { changes } = changeSet;
  const { gate, signal, options } = call.turn;
  const paths = changes.map(({ path }) => path);
  const effects: Effects = {
    class: action.class,
    paths,
    targets: paths,
    identity: JSON.stringify(changes.map(({ path, after }) => [path, after])),
    evidence: () => ({ target, changeSet, warnings }),
  };
  if (changes.length === 0 && !gate.isRuled(call.questionOf(effects))) {
    return resultOf('done', `Nothing to do: ${target} is already as asked.`);
  }

  async function carryOut({ amendments }: Decision): Promise<Result> {
    // What a running job changed while the card was open counts against the pre-images too.
    await call.open.sandbox.sync();
    signal.throwIfAborted();
    const before = snapshotOf(call.branch);
    const chosen = amend(changeSet, amendments);
    await call.branch.commit(chosen, call.cause);
    const told =
      amendments.length === 0
        ? [action.summary]
        : [
            await amendmentsInWords(changeSet, amendments, before),
            ...changesInWords(chosen.changes),
          ];
    const summary = told.filter(Boolean).join('\n') + (await newErrorsIn(target, before, call));
    return options.dryRun
      ? resultOf('withheld', `${summary}\n${DRY_RUN_NOTE}`, chosen.changes)
      : resultOf('done', summary, chosen.changes);
  }
  return { effects, carryOut };
}

/** A change that it ends in, or that a server in the sandbox makes, is a further step. */
export function outsideStep(action: OutsideAction, actionClass: ActionClass, call: Call): Step {
  const { target, hosts, payload, warnings, runsIn } = action;
  const { gate, open } = call.turn;
  const effects: Effects = {
    class: actionClass,
    tier: actionClass === 'shell' ? 'heavy' : undefined,
    hosts,
    network: hosts.length > 0,
    targets: [target],
    identity: JSON.stringify([call.tool, target, payload]),
    runsIn,
    leavesTab: true,
    // "All writes" is an answer about files, which can be restored.
    grant: action.grant ?? grantForClass({ class: 'custom', tool: call.tool }),
    evidence: () => ({ target, payload, warnings, irreversible: actionClass !== 'read' }),
  };

  function resultAfter(reply: Reply, outcome: Result['outcome'], note = ''): Result {
    const { text, images = [] } = reply;
    const changes = call.changes();
    const bounded =
      typeof text === 'string' ? withoutMiddle(text, 'this result') : fitSections(text);
    const lines = [bounded, ...changesInWords(changes), note].filter(Boolean);
    const isWithheld = call.turn.options.dryRun && changes.length > 0;
    return {
      ...resultOf(isWithheld ? 'withheld' : outcome, lines.join('\n'), changes),
      ...(images.length > 0 && { images }),
    };
  }

  async function carryOut({ by }: Decision): Promise<Result | Step> {
    const signal = call.start();
    const fork = open && new CallFork(call, { sharesPorts: true });
    if (fork) fork.isGranted = by === 'grant';
    const admit = rulesFor(call.questionOf(effects), gate);
    const reply = await action
      .send(signal, admit, { cause: call.cause, branch: fork?.branch })
      .catch((error: unknown): Reply => ({ text: messageOf(error), isError: true }));
    if ('kind' in reply) return changeStep(reply, call);
    if (reply.isError && signal.aborted) return resultAfter({ text: STOPPED }, 'stopped');
    const outcome = reply.isError ? 'failed' : 'done';
    const report = ({ note, conflicts }: Fate): Result =>
      resultAfter(reply, outcome, [conflictsInWords(conflicts), note].filter(Boolean).join('\n'));
    return fork ? fork.landing(fork.diff(), target, report) : resultAfter(reply, outcome);
  }
  return { effects, carryOut };
}
