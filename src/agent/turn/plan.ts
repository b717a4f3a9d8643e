import { Draft } from '../../fs/draft';
import { encodeText } from '../../fs/text';
import { lookup, type Tree } from '../../fs/tree';
import type { Workspace } from '../../fs/workspace';

const PLANS_FOLDER = '.sandlark/plans';
const MAX_SLUG_WORDS = 8;

/** A free path for a plan, from the date and the plan's first line. */
export function planPath(tree: Tree, plan: string, now: Date): string {
  const title = /^#+ (.+)$/m.exec(plan)?.[1] ?? plan;
  const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? ['plan'];
  const stem = `${PLANS_FOLDER}/${now.toISOString().slice(0, 10)}-${words.slice(0, MAX_SLUG_WORDS).join('-')}`;
  for (let copy = 1; ; copy++) {
    const path = copy === 1 ? `${stem}.md` : `${stem}-${copy}.md`;
    if (!lookup(tree, path)) return path;
  }
}

export async function writePlan(workspace: Workspace, path: string, plan: string): Promise<void> {
  const draft = new Draft(workspace);
  draft.writeFile(path, encodeText(`${plan.trim()}\n`));
  await workspace.commit(draft.changeSet());
}
