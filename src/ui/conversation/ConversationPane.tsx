import { FolderPlus, Plug } from 'lucide-react';
import { lazy, useEffect, useRef, type ReactNode } from 'react';
import { lookup } from '../../fs/tree';
import { HOOKS_FILE } from '../../settings/hooks';
import { Grants } from '../approval/Grants';
import { Composer } from '../composer/Composer';
import { Deferred } from '../controls/Deferred';
import { useAgent, useBusy, useModel, usePage } from '../page/context';
import { ServerProblems } from '../tools/ServerProblems';
import { Transcript } from './Transcript';
import './conversation.css';
import { useIsUnderWay } from './turn-state';

const Switcher = lazy(async () => ({ default: (await import('./Switcher')).Switcher }));
const TodoList = lazy(async () => ({ default: (await import('./TodoList')).TodoList }));
const TourGuide = lazy(async () => ({ default: (await import('./TourGuide')).TourGuide }));
const HooksToReview = lazy(async () => ({
  default: (await import('../hooks/ProjectHooks')).HooksToReview,
}));
const Approval = lazy(() => import('../approval/Approval'));

const NO_SWITCHER = (
  <header className="pane-header">
    <h2>Conversation</h2>
  </header>
);

export function ConversationPane(): ReactNode {
  const isAsking = useAgent((agent) => agent.approval !== null);
  const hasOthers = useAgent((agent) => agent.conversations.length > 0);
  const hasHooks = useAgent(({ tree }) => lookup(tree, HOOKS_FILE) !== undefined);
  const isUnderWay = useIsUnderWay();
  const foot = useRef<HTMLDivElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const busy = useBusy();
  // An answered question takes the focus with it, so the end of the turn hands it to the box.
  useEffect(() => {
    if (!busy) return;
    const field = box.current;
    return () => {
      const isAdrift = document.activeElement === document.body && getSelection()?.type !== 'Range';
      // On a touch screen it would bring up the keyboard.
      if (isAdrift && matchMedia('(pointer: fine)').matches) field?.focus();
    };
  }, [busy]);

  return (
    <section className="pane conversation-pane" aria-label="Conversation">
      <Deferred fallback={NO_SWITCHER}>
        {isUnderWay || hasOthers ? <Switcher /> : NO_SWITCHER}
      </Deferred>
      <Transcript />
      <div ref={foot} className="conversation-foot">
        <Deferred fallback={null}>{isUnderWay && <TodoList />}</Deferred>
        <Deferred fallback={null}>
          {isUnderWay && <Approval onTyping={() => box.current?.focus()} />}
        </Deferred>
        <ServerProblems />
        <Deferred fallback={null}>{hasHooks && !isAsking && <HooksToReview />}</Deferred>
        {!isAsking && <Circumstance />}
        <Grants />
        <Composer
          box={box}
          onLeave={() => foot.current?.querySelector<HTMLElement>('.approval')?.focus()}
        />
      </div>
    </section>
  );
}

/** What the user should know before writing: who answers, and what it lacks. */
function Circumstance(): ReactNode {
  const { actions, view } = usePage();
  const project = useAgent((agent) => agent.project);
  const hasMessages = useAgent((agent) => agent.events.length > 0);
  const model = useModel();

  if (project?.isTour)
    return (
      <Deferred fallback={null}>
        <TourGuide />
      </Deferred>
    );
  if (project && !model) {
    return (
      <div className="callout">
        <Plug />
        <p>No model is connected yet.</p>
        <button className="button small" onClick={() => view.update({ settingsOpen: true })}>
          Connect a model
        </button>
      </div>
    );
  }
  if (!project && hasMessages) {
    return (
      <div className="callout">
        <FolderPlus />
        <p>No project is open, so the model has no tools for files or commands.</p>
        <button className="button small" onClick={() => actions.createProject({ kind: 'empty' })}>
          Start an empty project
        </button>
      </div>
    );
  }
  return null;
}
