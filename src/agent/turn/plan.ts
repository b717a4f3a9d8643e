import { Draft } from '../../fs/draft';
import { encodeText } from '../../fs/text';
import { lookup, type Tree } from '../../fs/tree';
import { modeSchema } from '../../settings/rules';
import { Call } from '../pipeline/call';
import { performAction } from '../pipeline/perform';
import { changeStep } from '../pipeline/steps';
import type { Turn } from './turn';

const PLANS_FOLDER = '.sandlark/plans';
const MAX_SLUG_WORDS = 8;

/** Logs a Plan mode turn's last reply as its plan, and keeps it as a file if the gate allows. */
export async function savePlan(turn: Turn): Promise<void> {
  const { log, settings, open, options, branch } = turn;
  const text = log.events.findLast((event) => event.type === 'reply')?.text ?? '';
  if (!open || options.dryRun || settings().planLocation !== 'project') {
    await log.append({ type: 'plan', text });
    return;
  }

  const path = planPath(branch.tree, text, new Date());
  const call = new Call(crypto.randomUUID(), 'write_file', turn);
  call.why = 'Keep the plan in the project';
  const { outcome } = await performAction(call, () => {
    const draft = new Draft(branch);
    draft.writeFile(path, encodeText(`${text.trim()}\n`));
    const write = { kind: 'change', class: 'write', target: path, summary: '' } as const;
    const step = changeStep({ ...write, changeSet: draft.changeSet() }, call);
    if (!('effects' in step)) return Promise.resolve(step);
    // The user chose in Settings to have it written, so only a rule holds it back.
    const effects = { ...step.effects, isPlan: true, runsIn: modeSchema.options };
    return Promise.resolve({ ...step, effects });
  });
  await log.append({ type: 'plan', text, callId: call.id, ...(outcome === 'done' && { path }) });
}

/** A free path for a plan, from the date and the plan's first line. */
function planPath(tree: Tree, plan: string, now: Date): string {
  const title = /^#+ (.+)$/m.exec(plan)?.[1] ?? plan;
  const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? ['plan'];
  const stem = `${PLANS_FOLDER}/${now.toISOString().slice(0, 10)}-${words.slice(0, MAX_SLUG_WORDS).join('-')}`;
  for (let copy = 1; ; copy++) {
    const path = copy === 1 ? `${stem}.md` : `${stem}-${copy}.md`;
    if (!lookup(tree, path)) return path;
  }
}
