import { HardDrive } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { firstOf } from '../../base/wording';
import type { DiskStatus } from '../../protocol/disk';
import { useAgent, usePage, useStore } from '../page/context';
import type { Page } from '../page/page';
import { reveal } from '../page/wording';
import { FolderDialog } from './FolderDialog';
import { standingOf } from './standing';
import './disk.css';

const MAX_NAMED = 3;

export function LinkedFolder({ place }: { readonly place: 'bar' | 'status' }): ReactNode {
  return place === 'bar' ? <TroubleBar /> : <FolderStatus />;
}

function FolderStatus(): ReactNode {
  const { commands, projects, view } = usePage();
  const project = useAgent((agent) => agent.project);
  const status = useAgent((agent) => agent.disk);
  const readOnly = useAgent((agent) => agent.readOnly);
  const isOpen = useStore(projects, (state) => state.dialog === 'folder');

  // The user is back from another program, of which the observer may not have told all.
  useEffect(() => {
    const check = (): void => void commands.checkFolder().catch(view.report);
    window.addEventListener('focus', check);
    return () => window.removeEventListener('focus', check);
  }, [commands, view]);

  if (!project?.disk) return null;
  const standing = standingOf(project, status, readOnly);
  return (
    <>
      <p role="status" aria-label="Linked folder" className="folder-status">
        <button className="status-link" onClick={() => projects.update({ dialog: 'folder' })}>
          <span className="dot" data-state={standing.tone} />
          <strong className="clipped">{reveal(project.disk.name)}</strong> {standing.text}
          {status && status.unread.length > 0 && (
            <span className="folder-unread">
              {' '}
              · {status.unread.length.toLocaleString('en')} not read
            </span>
          )}
        </button>
      </p>
      {isOpen && <FolderDialog name={reveal(project.disk.name)} standing={standing} />}
    </>
  );
}

/** Shown for as long as the user has something to do. */
function TroubleBar(): ReactNode {
  const page = usePage();
  const status = useAgent((agent) => agent.disk);
  const trouble = status && troubleIn(status);
  if (!trouble) return null;
  const { fault, unwritten, folder } = status;
  return (
    <section className="callout warning read-only" aria-label="Folder on disk">
      <HardDrive />
      <p role="alert">{reveal(trouble)}</p>
      {(fault !== null || unwritten.length > 0) && (
        <button className="button small" onClick={() => linkAgain(page, folder)}>
          {fault?.kind === 'no-permission' ? 'Link again' : 'Try again'}
        </button>
      )}
      <button className="button small" onClick={() => page.projects.update({ dialog: 'folder' })}>
        Details
      </button>
    </section>
  );
}

function troubleIn({ fault, unwritten, notExecutable }: DiskStatus): string {
  const stuck = fault ? unwritten : unwritten.filter(({ reason }) => reason !== '');
  const paths = stuck.map(({ path }) => path);
  const sentences = [
    fault?.message,
    paths.length > 0 && `Not on disk yet: ${firstOf(paths, MAX_NAMED)}.`,
    !fault && stuck[0]?.reason,
    notExecutable.length > 0 &&
      `A page cannot set the executable bit, which ${firstOf(notExecutable, MAX_NAMED)} should have.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** The browser asks for permission only on a click, and only if it lacks it. */
function linkAgain({ commands, view }: Page, folder: FileSystemDirectoryHandle): void {
  void view.attempt(async () => {
    await folder.requestPermission({ mode: 'readwrite' });
    await commands.checkFolder();
  });
}
