import { z } from 'zod';
import type { PickedFile } from '../../archive/folder';
import type { Bytes } from '../../base/hash';
import { firstOf } from '../../base/wording';
import { joinPath, nameOf } from '../../fs/paths';
import type { Database, KeyValue } from '../../store/database';
import { sortedChildren, walk, type Tree } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import { isSkillFile, type Skill } from '../../protocol/knowledge';
import type { Settings } from '../../settings/settings';
import { readable } from './readable';
import type { SkillFile } from './skill-file';

const SKILL_FOLDERS = ['.agents/skills', '.claude/skills', '.sandlark/skills'];
const MAX_FILES_NAMED = 50;

const importedSchema = z.object({
  version: z.literal(1),
  name: z.string(),
  description: z.string(),
});
const filesSchema = z.map(z.string(), z.instanceof(Uint8Array<ArrayBuffer>));

/** A skill's files, by their paths within its folder. */
type SkillFiles = ReadonlyMap<string, () => Promise<Bytes>>;

/** The skills in a project's folders, and those that the user has imported for all projects. */
export class Skills {
  constructor(
    private readonly database: Database,
    private readonly project: Snapshot,
    private readonly settings: () => Settings,
  ) {}

  /** The project's first. Names can repeat. */
  async all(): Promise<Skill[]> {
    const own = await Promise.all(
      SKILL_FOLDERS.flatMap((root) => this.foldersIn(root)).map(async (folder) => {
        const file = await mainFileOf(this.filesIn(folder), nameOf(folder));
        return file ? [{ name: file.name, description: file.description, folder }] : [];
      }),
    );
    const imported = (await this.database.list('skill/'))
      .flatMap((record) => importedSchema.safeParse(record).data ?? [])
      .map(({ name, description }) => ({ name, description, folder: null }));
    return [...firstOfEachName(own.flat()), ...imported];
  }

  /** Those that a model can use. */
  async offered(): Promise<Skill[]> {
    return firstOfEachName(await this.all());
  }

  /** Never rejects: the briefing reads the same files, and reports what fails. */
  async exist(): Promise<boolean> {
    return (await this.all().catch(() => [])).length > 0;
  }

  /** Its instructions, and the names of its other files. */
  async load(skill: Skill): Promise<string> {
    const files = await this.filesOf(skill);
    const body = (await mainFileOf(files, skill.name))?.body ?? '';
    const others = [...files.keys()].filter((path) => !isSkillFile(path));
    if (others.length === 0) return body;
    const where = skill.folder
      ? `in ${skill.folder}/`
      : 'read by use_skill with file. They are not in the project, so they cannot be run';
    return `${body}\n\n[Its other files are ${where}: ${firstOf(others, MAX_FILES_NAMED)}]`;
  }

  async filesOf({ name, folder }: Skill): Promise<SkillFiles> {
    if (folder !== null) return this.filesIn(folder);
    const stored = filesSchema.parse(await this.database.get(`skill-files/${name}`));
    return new Map([...stored].map(([path, bytes]) => [path, () => Promise.resolve(bytes)]));
  }

  /** Stores every skill among the files, or none. One of the same name is replaced. */
  async import(picked: readonly PickedFile[]): Promise<string[]> {
    const { skillsAmong } = await import('./skill-import');
    const skills = await skillsAmong(picked);
    await this.database.put(
      skills.flatMap(({ name, description, files }): KeyValue[] => [
        [`skill/${name}`, { version: 1, name, description }],
        [`skill-files/${name}`, files],
      ]),
    );
    return [...new Set(skills.map(({ name }) => name))];
  }

  delete(name: string): Promise<void> {
    return this.database.put([], [`skill/${name}`, `skill-files/${name}`]);
  }

  private folderAt(path: string): Tree | null {
    const { node } = readable(this.project.tree, path, this.settings());
    return node?.kind === 'directory' ? node : null;
  }

  private foldersIn(root: string): string[] {
    const folder = this.folderAt(root);
    return folder ? sortedChildren(folder).map(([name]) => joinPath(root, name)) : [];
  }

  /** Less those that a rule guards. */
  private filesIn(folder: string): SkillFiles {
    const files = new Map<string, () => Promise<Bytes>>();
    const tree = this.folderAt(folder);
    for (const [path] of tree ? walk(tree) : []) {
      const { node } = readable(this.project.tree, joinPath(folder, path), this.settings());
      if (node?.kind === 'file') files.set(path, () => this.project.read(node.hash));
    }
    return files;
  }
}

async function mainFileOf(files: SkillFiles, folderName: string): Promise<SkillFile | null> {
  const [, read] = [...files].find(([path]) => isSkillFile(path)) ?? [];
  if (!read) return null;
  const { parseSkillFile } = await import('./skill-file');
  return parseSkillFile(await read(), folderName);
}

function firstOfEachName(skills: readonly Skill[]): Skill[] {
  const names = new Set<string>();
  return skills.filter(({ name }) => !names.has(name) && names.add(name));
}
