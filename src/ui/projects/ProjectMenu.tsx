import { Check, ChevronDown, Compass, Folder, FolderCog, FolderX } from 'lucide-react';
import type { ReactNode } from 'react';
import { NO_PROJECT } from '../../session/opened';
import { Menu, MenuItem, MenuSeparator } from '../controls/Menu';
import { useAgent, usePage } from '../page/context';
import { OPENERS, SESSION_FILE, STARTERS, type Source } from './sources';

/** The rest are under Manage projects. */
const MAX_LISTED = 8;

export function ProjectMenu(): ReactNode {
  const page = usePage();
  const { actions } = page;
  const project = useAgent((agent) => agent.project);
  const projects = useAgent((agent) => agent.projects);

  const itemOf = ({ icon, label, start }: Source): ReactNode => (
    <MenuItem key={label} icon={icon} onSelect={() => start(page)}>
      {label}
    </MenuItem>
  );
  return (
    <Menu
      trigger={
        <button className="button quiet switcher" aria-label="Projects">
          <span className="clipped">{project?.name ?? 'No project'}</span>
          <ChevronDown />
        </button>
      }
    >
      {projects.slice(0, MAX_LISTED).map(({ id, name }) => (
        <MenuItem
          key={id}
          icon={id === project?.id ? Check : Folder}
          onSelect={() => actions.openProject(id)}
        >
          {name}
        </MenuItem>
      ))}
      <MenuItem icon={FolderCog} onSelect={() => page.projects.update({ dialog: 'projects' })}>
        Manage projects
      </MenuItem>
      {project && (
        <MenuItem icon={FolderX} onSelect={() => actions.openProject(NO_PROJECT)}>
          Close project
        </MenuItem>
      )}
      <MenuSeparator />
      {[...OPENERS, SESSION_FILE].map(itemOf)}
      <MenuSeparator />
      {STARTERS.map(itemOf)}
      <MenuItem icon={Compass} onSelect={() => actions.createProject({ kind: 'tour' })}>
        Take the tour
      </MenuItem>
    </Menu>
  );
}
