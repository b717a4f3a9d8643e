import { defaultFilter } from 'cmdk';
import {
  AppWindow,
  Compass,
  Download,
  FileArchive,
  FileDiff,
  FlaskConical,
  Folder,
  FolderCog,
  Link2,
  ListChecks,
  ScrollText,
  SquarePen,
  Stethoscope,
  SunMoon,
  Undo2,
} from 'lucide-react';
import { ALL_COMMANDS, hasProject, SHORTCUTS, type PageCommand } from '../keys/shortcuts';
import { lastMessageOf } from '../page/agent-state';
import type { Page } from '../page/page';
import { OPENERS, SESSION_FILE, STARTERS } from '../projects/sources';
import { ARCHIVE_TYPES, pickFiles } from '../welcome/pickers';

/** Below this the typed letters are merely scattered through a command's words. */
const MIN_SCORE = 0.05;

const THEMES = { light: 'light', dark: 'dark', system: 'system’s' } as const;

function commandsOf({ agent, settings, view }: Page): PageCommand[] {
  const { plan, dryRun } = view.state;
  const { projects, project } = agent.state;
  return [
    {
      label: 'New conversation',
      icon: SquarePen,
      keywords: 'chat clear',
      run: ({ commands }) => commands.openConversation(null),
    },
    {
      label: 'Undo the last turn',
      icon: Undo2,
      keywords: 'restore revert',
      isOffered: () => !agent.state.busy && !agent.state.readOnly && !!lastMessageOf(agent.state),
      run: () => view.update({ dialog: 'undo' }),
    },
    {
      label: 'Export zip',
      icon: Download,
      keywords: 'download save',
      isOffered: hasProject,
      run: ({ actions }) => actions.exportZip(),
    },
    {
      label: 'Share this session',
      icon: Link2,
      keywords: 'link',
      isOffered: () => project !== null || agent.state.events.length > 0,
      run: () => view.update({ dialog: 'share' }),
    },
    ...SHORTCUTS.filter((shortcut) => shortcut !== ALL_COMMANDS),
    {
      label: 'Show the preview',
      icon: AppWindow,
      isOffered: hasProject,
      run: () => view.update({ pane: 'editor', tab: 'preview' }),
    },
    {
      label: 'Show the audit',
      icon: ScrollText,
      isOffered: hasProject,
      run: () => view.update({ pane: 'editor', tab: 'audit' }),
    },
    {
      label: `Turn Plan mode ${plan ? 'off' : 'on'}`,
      icon: ListChecks,
      run: () => view.update({ plan: !plan }),
    },
    {
      label: `Turn Dry run ${dryRun ? 'off' : 'on'}`,
      icon: FlaskConical,
      run: () => view.update({ dryRun: !dryRun }),
    },
    {
      label: 'Export a patch',
      icon: FileDiff,
      isOffered: hasProject,
      run: (page) => page.projects.update({ dialog: 'patch' }),
    },
    {
      label: 'Open zip',
      icon: FileArchive,
      run: ({ actions }) =>
        pickFiles(
          'files',
          ([first]) =>
            first &&
            actions.createProject({ kind: 'zip', file: new File([first.file], first.path) }),
          ARCHIVE_TYPES,
        ),
    },
    ...[...OPENERS, SESSION_FILE].map(({ label, icon, start }) => ({ label, icon, run: start })),
    ...STARTERS.map(({ label, icon, start }) => ({
      label: `New project: ${label}`,
      icon,
      run: start,
    })),
    {
      label: 'Take the tour',
      icon: Compass,
      run: ({ actions }) => actions.createProject({ kind: 'tour' }),
    },
    {
      label: 'Manage projects',
      icon: FolderCog,
      isOffered: () => projects.length > 0,
      run: (page) => page.projects.update({ dialog: 'projects' }),
    },
    {
      label: 'Open Diagnostics',
      icon: Stethoscope,
      keywords: 'runtime bug report',
      run: () => void open('?diagnostics', '_blank', 'noopener'),
    },
    ...(['light', 'dark', 'system'] as const)
      .filter((theme) => theme !== settings.state.theme)
      .map((theme) => ({
        label: `Use the ${THEMES[theme]} theme`,
        icon: SunMoon,
        run: () => settings.prefer({ theme }),
      })),
    ...projects
      .filter(({ id }) => id !== project?.id)
      .map(({ id, name }): PageCommand => ({
        label: `Open project: ${name}`,
        icon: Folder,
        run: ({ actions }) => actions.openProject(id),
      })),
  ];
}

/** The commands that can be run now and match the typed words, best first. */
export function findCommands(page: Page, typed: string): PageCommand[] {
  return commandsOf(page)
    .filter(({ isOffered }) => isOffered?.(page) ?? true)
    .map((command) => ({
      command,
      score: typed ? defaultFilter(command.label, typed, [command.keywords ?? '']) : 1,
    }))
    .filter(({ score }) => score >= MIN_SCORE)
    .sort((a, b) => b.score - a.score)
    .map(({ command }) => command);
}
