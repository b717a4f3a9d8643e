import { AppWindow, Package, Play, TriangleAlert, Unplug } from 'lucide-react';
import { useCallback, useEffect, useRef, type ReactNode } from 'react';
import { FILES } from '../../preview/address';
import { Empty } from '../controls/Empty';
import { useAgent, usePage, useStore, useView } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { usePreview, usePreviewState } from './context';
import type { Launch } from '../page/view';
import { launch } from './launch';
import { recipeFor } from './recipe';

/** The exit code after Ctrl-C. */
const INTERRUPTED = 130;

/** The place over which the frame is laid, or why there is no frame. */
export function Stage(): ReactNode {
  const preview = usePreview();
  const port = usePreviewState(({ address }) => address?.port);
  const status = usePreviewState((state) => state.status);
  const failure = usePreviewState((state) => state.failure);
  const launched = useLaunch();
  const isServing = usePreviewState(({ ports }) => ports.length > 0);

  if (status === 'failed') {
    const retry = (
      <button className="button" onClick={() => preview.reload()}>
        Load it again
      </button>
    );
    return (
      <Empty icon={TriangleAlert} title="The page cannot be shown" action={retry}>
        {failure}
      </Empty>
    );
  }
  if (launched && !isServing && port !== FILES) return <LaunchProgress {...launched} />;
  if (port === undefined) {
    return (
      <Empty icon={AppWindow} title="Nothing to preview yet" action={<Starters />}>
        Start a server, and its page shows here. A site of plain HTML files needs none.
      </Empty>
    );
  }
  if (status === 'offline') {
    return (
      <Empty icon={Unplug} title={`Nothing listens on port ${port}`} action={<Starters />}>
        The page loads as soon as a server does.
      </Empty>
    );
  }
  return <Anchor />;
}

function Anchor(): ReactNode {
  const preview = usePreview();
  useEffect(() => preview.expose(), [preview]);
  return <div className="preview-stage" />;
}

function useLaunch(): Launch | null {
  const last = useView((view) => view.launch);
  const terminals = useStore(usePage().terminals, (state) => state.open);
  return last && terminals.includes(last.terminal) ? last : null;
}

function LaunchProgress({ terminal, step, line, exitCode }: Launch): ReactNode {
  const { terminals, view } = usePage();
  if (exitCode !== undefined) {
    const title = step === 'install' ? 'The packages were not installed' : 'The app is not running';
    return (
      <Empty icon={Unplug} title={title} action={<Starters />}>
        <span role={[0, INTERRUPTED].includes(exitCode) ? 'status' : 'alert'}>
          <code>{line}</code>{' '}
          {exitCode === INTERRUPTED ? 'was stopped' : `ended with exit code ${exitCode}`}. Its
          output is in {terminal.name}, below.
        </span>
      </Empty>
    );
  }
  const title = step === 'install' ? 'Installing the packages' : 'Starting the app';
  const progress = (
    <div className="preview-starters">
      <progress aria-label={title} />
      <button
        className="button small"
        onClick={() => void terminals.close(terminal).catch(view.report)}
      >
        Cancel
      </button>
    </div>
  );
  return (
    <Empty icon={step === 'install' ? Package : Play} title={title} action={progress}>
      <code>{line}</code> is running in {terminal.name}. The page shows here once a server listens.
    </Empty>
  );
}

function Starters(): ReactNode {
  const page = usePage();
  const preview = usePreview();
  const newest = usePreviewState(({ ports }) => ports.at(-1));
  const tree = useAgent((agent) => agent.tree);
  const { commands, view } = page;
  const recipe = useLoaded(
    useCallback(() => recipeFor(tree, (hash) => commands.readContent(hash)), [commands, tree]),
  ).value;
  const isLaunching = useRef(false);

  async function run(): Promise<void> {
    if (isLaunching.current) return;
    isLaunching.current = true;
    await view.attempt(() => launch(page, preview));
    isLaunching.current = false;
  }

  return (
    <div className="preview-starters">
      {newest && (
        <button className="button" onClick={() => preview.open({ port: newest, path: '/' })}>
          Show port {newest}
        </button>
      )}
      {recipe?.kind === 'server' && (
        <button
          className="button"
          title={recipe.install && 'Installs the packages first'}
          onClick={() => void run()}
        >
          Run <code>{recipe.start}</code>
        </button>
      )}
      <button className="button" onClick={() => preview.open({ port: FILES, path: '/' })}>
        Show HTML files
      </button>
    </div>
  );
}
