import { importArchive } from '../../archive/archive';
import { importFolder, type PickedFile } from '../../archive/folder';
import type { Imported } from '../../archive/import';
import type { Bytes } from '../../base/hash';
import { nameOf, parentOf } from '../../fs/paths';
import { walk } from '../../fs/tree';
import { isSkillFile } from '../../protocol/knowledge';
import { parseSkillFile } from './skill-file';

const MAX_IMPORT_MB = 20;

export interface ImportedSkill {
  readonly name: string;
  readonly description: string;
  /** By their paths within its folder. */
  readonly files: ReadonlyMap<string, Bytes>;
}

/** Its `name` stands in for a skill at its root that has none. */
type Source = Imported & { readonly name: string };

/** The skills in Markdown files, zips or a folder. Throws if there is none, or if one is broken. */
export async function skillsAmong(picked: readonly PickedFile[]): Promise<ImportedSkill[]> {
  assertSmall(picked.map(({ file }) => file.size));
  const isFolder = picked.some(({ path }) => path.includes('/'));
  const sources = isFolder
    ? [
        await importFolder(picked).then((folder) => ({
          ...folder,
          name: folder.wrapper ?? 'project',
        })),
      ]
    : await Promise.all(picked.map(unpack));
  return sources.flatMap(skillsIn);
}

function skillsIn(source: Source): ImportedSkill[] {
  const files = [...walk(source.tree)].flatMap(([path, node]) => {
    const bytes = node.kind === 'file' && source.contents.get(node.hash);
    return bytes ? [[path, bytes] as const] : [];
  });
  assertSmall(files.map(([, bytes]) => bytes.length));

  const mainFiles = files.filter(([path]) => isSkillFile(nameOf(path)));
  if (mainFiles.length === 0)
    throw new Error('There is no SKILL.md in that, so nothing was imported.');
  return mainFiles.map(([path, bytes]) => {
    const skill = parseSkillFile(bytes, nameOf(parentOf(path)) || source.name);
    if (!skill) throw new Error(`${path} is empty or is not text, so nothing was imported.`);
    if (!skill.name) throw new Error(`${path} has no name. Give it one in its front matter.`);
    const prefix = path.slice(0, -nameOf(path).length);
    const own = files
      .filter(([other]) => other.startsWith(prefix))
      .map(([other, content]) => [other.slice(prefix.length), content] as const);
    return { name: skill.name, description: skill.description, files: new Map(own) };
  });
}

async function unpack({ path, file }: PickedFile): Promise<Source> {
  const source = /\.(md|markdown)$/i.test(path)
    ? await importFolder([{ path: 'SKILL.md', file }])
    : await importArchive(new File([file], path));
  return { ...source, name: isSkillFile(path) ? '' : path.replace(/\.\w+$/, '') };
}

function assertSmall(sizes: readonly number[]): void {
  if (sizes.reduce((sum, size) => sum + size, 0) <= MAX_IMPORT_MB * 1024 * 1024) return;
  throw new Error(`That is over ${MAX_IMPORT_MB} MB. Import only the skill's own folder.`);
}
