import type { Section } from '../pipeline/bounds';
import { messageOf } from '../../base/errors';
import { pathIfAny, resolvePath } from '../../fs/resolve';
import { lookup, sortedChildren, type Tree } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import { commandIn, mentionsIn, type Mention } from '../../session/content/mentions';
import type { Attachment } from '../../session/content/message';
import type { Settings } from '../../settings/settings';
import { fitSections, withoutMiddle } from '../pipeline/bounds';
import { fileSections } from '../tools/file-content';
import { readable } from './readable';
import type { Skills } from './skills';

/** All of a message's files together get about 16,000 tokens. The model reads the rest if it needs to. */
const MAX_ATTACHED_LENGTH = 60_000;

/** The skill that a message starts with, and the files and folders that it mentions. */
export async function attachmentsOf(
  text: string,
  project: Snapshot,
  skills: Skills,
  settings: Settings,
): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  const command = commandIn(text);
  const skill = command && (await skills.offered()).find(({ name }) => name === command.name);
  if (skill) {
    const body = withoutMiddle(await skills.load(skill), 'this skill');
    attachments.push({ kind: 'skill', name: skill.name, text: body });
  }

  let room = MAX_ATTACHED_LENGTH;
  for (const mention of mentionsIn(text, (path) => exists(project.tree, path))) {
    const file = await attach(mention, project, settings);
    if (
      attachments.some(
        ({ kind, name, text }) => kind === 'file' && name === file.name && text === file.text,
      )
    )
      continue;
    const fits = file.text.length <= room;
    if (fits) room -= file.text.length;
    attachments.push(fits ? file : withheld(file.name, 'Not attached: the message is full.'));
  }
  return attachments;
}

function exists(tree: Tree, written: string): boolean {
  // The root is not worth attaching, and `@.` is more likely the end of a sentence.
  const path = pathIfAny(tree, written, 'keep') ?? '';
  return path !== '' && lookup(tree, path) !== undefined;
}

async function attach(
  { path: written, lines }: Mention,
  project: Snapshot,
  settings: Settings,
): Promise<Attachment> {
  const name = resolvePath(project.tree, written, 'keep');
  const found = readable(project.tree, written, settings);
  if ('refusal' in found) return withheld(name, found.refusal);

  const { node } = found;
  if (node?.kind === 'directory') return { kind: 'file', name, text: fitSections([listing(node)]) };
  if (node?.kind !== 'file') return withheld(name, 'Not attached: it is a link to nothing.');
  const bytes = await project.read(node.hash);
  const range = { start_line: lines?.first, end_line: lines?.last };
  try {
    return { kind: 'file', name, text: fitSections(fileSections(name, bytes, range)) };
  } catch (error) {
    return withheld(name, `Not attached: ${messageOf(error)}`);
  }
}

function listing(folder: Tree): Section {
  const names = sortedChildren(folder).map(([name, { kind }]) =>
    kind === 'directory' ? `${name}/` : name,
  );
  return { lines: ['A folder that holds:', ...names], rest: () => 'Use glob for the rest.' };
}

function withheld(name: string, why: string): Attachment {
  return { kind: 'file', name, text: why, withheld: true };
}
