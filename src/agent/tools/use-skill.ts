import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import { linesOf } from '../../fs/line-endings';
import { decodeText } from '../../fs/text';
import type { Skill } from '../../protocol/knowledge';
import type { Skills } from '../knowledge/skills';
import { describeBinary } from './file-content';
import { countSchema, defineTool } from './tool';

export const useSkill = defineTool({
  name: 'use_skill',
  description: "Load a skill's instructions, or a file of it.",
  class: 'read',
  isOffered: ({ hasSkills }) => hasSkills,
  schema: z.object({
    name: z.string(),
    file: z.string().optional(),
    start_line: countSchema.default(1),
  }),
  async prepare({ name, file, start_line: first }, { turn: { knowledge }, resolve }) {
    const { skills } = knowledge;
    const offered = await skills.offered();
    const skill = offered.find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (!skill) {
      const known = offered.map((other) => other.name).join(', ');
      throw new Error(`There is no skill named ${name}. The skills are: ${known}.`);
    }
    if (skill.folder !== null) resolve(`${skill.folder}/${file ?? 'SKILL.md'}`);
    return {
      kind: 'read',
      async read(): Promise<Section[]> {
        const text = file ? await textOf(file, skill, skills) : await skills.load(skill);
        const lines = linesOf(text).slice(first - 1);
        const rest = (shown: number): string =>
          `For more, set start_line=${first + Math.max(shown, 1)}.`;
        return [{ lines: lines.length > 0 ? lines : ['There is nothing here.'], rest }];
      },
    };
  },
});

async function textOf(file: string, skill: Skill, skills: Skills): Promise<string> {
  const files = await skills.filesOf(skill);
  const bytes = await files.get(file.replace(/^\.\//, ''))?.();
  if (bytes)
    return decodeText(bytes)?.text ?? `${describeBinary(file, bytes)}, so it is not shown.`;
  throw new Error(`${skill.name} has no file ${file}. It has: ${[...files.keys()].join(', ')}.`);
}
