// The ways to get a project, besides an archive. The first screen and the project menu list them.
import {
  Atom,
  Code,
  FilePlus,
  FolderOpen,
  GitBranch,
  HardDrive,
  Hexagon,
  History,
  type LucideIcon,
} from 'lucide-react';
import type { Page } from '../page/page';
import { openSessionFile } from '../replay/session-file';
import { pickFiles } from '../welcome/pickers';

export interface Source {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly start: (page: Page) => void;
}

function openFolder({ actions }: Page): void {
  pickFiles('folder', (files) => actions.createProject({ kind: 'folder', files }));
}

async function linkFolder(page: Page): Promise<void> {
  if (!window.showDirectoryPicker) {
    const wantsCopy = await page.projects.confirm({
      title: 'This browser cannot link a folder',
      text: 'That takes Chrome or Edge, on HTTPS or localhost. Open folder works on a copy.',
      action: 'Open folder',
      isHarmless: true,
    });
    if (wantsCopy) openFolder(page);
    return;
  }
  try {
    const folder = await window.showDirectoryPicker({ mode: 'readwrite' });
    page.actions.createProject({ kind: 'link', folder });
  } catch (error) {
    if (!(error instanceof Error && error.name === 'AbortError')) page.view.report(error);
  }
}

export const OPENERS: readonly Source[] = [
  { icon: FolderOpen, label: 'Open folder', start: openFolder },
  { icon: HardDrive, label: 'Link a folder', start: (page) => void linkFolder(page) },
  {
    icon: GitBranch,
    label: 'Clone a repository',
    start: ({ view }) => view.update({ cloning: '' }),
  },
];

export const SESSION_FILE: Source = {
  icon: History,
  label: 'Open a session file',
  start: () => pickFiles('files', ([first]) => first && openSessionFile(first.file)),
};

export const STARTERS: readonly Source[] = [
  {
    icon: FilePlus,
    label: 'Start from nothing',
    start: ({ actions }) => actions.createProject({ kind: 'empty' }),
  },
  {
    icon: Hexagon,
    label: 'Node with tests',
    start: ({ actions }) => actions.createProject({ kind: 'starter', starter: 'node' }),
  },
  {
    icon: Atom,
    label: 'Vite with React',
    start: ({ actions }) => actions.createProject({ kind: 'starter', starter: 'vite-react' }),
  },
  {
    icon: Code,
    label: 'Python with tests',
    start: ({ actions }) => actions.createProject({ kind: 'starter', starter: 'python' }),
  },
];
