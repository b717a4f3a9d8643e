import { BookOpen, FileUp, FolderUp, X } from 'lucide-react';
import { useCallback, useState, useTransition, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { parentOf } from '../../fs/paths';
import type { Skill } from '../../protocol/knowledge';
import type { PickedFile } from '../../protocol/protocol';
import { Alert } from '../controls/Alert';
import { Loading } from '../controls/Deferred';
import { IconButton } from '../controls/IconButton';
import { usePage } from '../page/context';
import { useLoaded, type Loaded } from '../page/use-loaded';
import { reveal } from '../page/wording';
import { pickFiles } from '../welcome/pickers';
import './knowledge.css';

/** Importing and removing take effect at once: they are not choices that Cancel takes back. */
export function SkillsSection(): ReactNode {
  const { commands } = usePage();
  const loaded = useLoaded(useCallback(() => commands.listSkills(), [commands]));
  const [changed, setChanged] = useState<Loaded<Skill[]> | null>(null);
  const [isChanging, startChanging] = useTransition();
  const { value: skills = [], error } = changed ?? loaded;

  function change(work: () => Promise<unknown>): void {
    startChanging(async () => {
      try {
        await work();
        setChanged({ value: await commands.listSkills() });
      } catch (failure) {
        setChanged({ value: skills, error: messageOf(failure) });
      }
    });
  }

  const importSkills = (files: PickedFile[]): void => change(() => commands.importSkills(files));

  return (
    <section aria-label="Skills">
      <h3>Skills</h3>
      <p className="hint">
        Instructions that the model loads when a task calls for them. A project’s own are in
        .agents/skills, .claude/skills or .sandlark/skills. An imported one serves all projects.
      </p>
      {skills.length > 0 && (
        <ul className="skills">
          {skills.map(({ name, description, folder }) => (
            <li key={folder ?? name}>
              <BookOpen />
              <strong>{reveal(name)}</strong>
              <span className="hint clipped" title={description}>
                {description}
              </span>
              <span className="tag">{folder === null ? 'All projects' : parentOf(folder)}</span>
              {folder === null && (
                <IconButton
                  icon={X}
                  label={`Remove ${name}`}
                  onClick={() => change(() => commands.deleteSkill(name))}
                />
              )}
            </li>
          ))}
        </ul>
      )}
      {isChanging ? <Loading /> : error && <Alert>{error}</Alert>}
      <div className="field-row">
        <button
          type="button"
          className="button"
          onClick={() => pickFiles('files', importSkills, '.md,.zip,.skill')}
        >
          <FileUp /> Import a SKILL.md or zip
        </button>
        <button type="button" className="button" onClick={() => pickFiles('folder', importSkills)}>
          <FolderUp /> Import a folder
        </button>
      </div>
    </section>
  );
}
