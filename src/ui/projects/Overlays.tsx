import { FolderDown } from 'lucide-react';
import { lazy, useEffect, useState, type ReactNode } from 'react';
import { Deferred } from '../controls/Deferred';
import { useAgent, usePage, useStore } from '../page/context';
import { carriesFiles, openDropped } from './drop';
import './projects.css';

const Confirmation = lazy(async () => ({ default: (await import('./Confirmation')).Confirmation }));
const ProjectsDialog = lazy(async () => ({
  default: (await import('./ProjectsDialog')).ProjectsDialog,
}));
const PatchDialog = lazy(async () => ({ default: (await import('./PatchDialog')).PatchDialog }));

/** All that projects show on top of the page. */
export function ProjectOverlays(): ReactNode {
  const dialog = useStore(usePage().projects, (state) => state.dialog);
  const isAsking = useStore(usePage().projects, (state) => state.question !== null);
  return (
    <>
      <DropZone />
      <Deferred fallback={null}>
        {dialog === 'projects' && <ProjectsDialog />}
        {dialog === 'patch' && <PatchDialog />}
      </Deferred>
      <Deferred fallback={null}>{isAsking && <Confirmation />}</Deferred>
    </>
  );
}

/** Takes what is dropped anywhere on the page, unless the part under it has a use for it. */
function DropZone(): ReactNode {
  const page = usePage();
  const hasProject = useAgent((agent) => agent.project !== null);
  const [isOver, setIsOver] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    function on(
      type: 'dragover' | 'dragleave' | 'drop',
      listener: (event: DragEvent, data: DataTransfer) => void,
    ): void {
      window.addEventListener(
        type,
        (event) => {
          if (carriesFiles(event.dataTransfer)) listener(event, event.dataTransfer);
        },
        { signal: listening.signal },
      );
    }
    on('dragover', (event) => {
      setIsOver(!event.defaultPrevented);
      event.preventDefault();
    });
    on('dragleave', (event) => {
      if (!event.relatedTarget) setIsOver(false);
    });
    on('drop', (event, data) => {
      setIsOver(false);
      if (event.defaultPrevented) return;
      event.preventDefault();
      openDropped(page, data).catch(page.view.report);
    });
    return () => listening.abort();
  }, [page]);

  if (!isOver) return null;
  return (
    <div className="drop-zone">
      <p>
        <FolderDown />
        <strong>Drop an archive or a folder to open it</strong>
        {hasProject && <span className="hint">On the file tree, it is added to this project.</span>}
      </p>
    </div>
  );
}
