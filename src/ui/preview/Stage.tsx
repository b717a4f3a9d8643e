import { AppWindow, TriangleAlert, Unplug } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { z } from 'zod';
import { lookup } from '../../fs/tree';
import { FILES } from '../../preview/address';
import { Empty } from '../controls/Empty';
import { useAgent, usePage } from '../page/context';
import { usePreview, usePreviewState } from './context';

const manifestSchema = z.object({ scripts: z.record(z.string(), z.unknown()) });

/** The place over which the frame is laid, or why there is no frame. */
export function Stage(): ReactNode {
  const preview = usePreview();
  const port = usePreviewState(({ address }) => address?.port);
  const status = usePreviewState((state) => state.status);
  const failure = usePreviewState((state) => state.failure);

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

function Starters(): ReactNode {
  const { terminals, view } = usePage();
  const preview = usePreview();
  const script = useServerScript();
  const newest = usePreviewState(({ ports }) => ports.at(-1));
  const line = `[ -d node_modules ] || npm install; npm run ${script ?? ''}`;
  return (
    <div className="preview-starters">
      {newest && (
        <button className="button" onClick={() => preview.open({ port: newest, path: '/' })}>
          Show port {newest}
        </button>
      )}
      {script && (
        <button
          className="button"
          title="Installs the packages first, if there are none"
          onClick={() => void terminals.run(line).catch(view.report)}
        >
          Run <code>npm run {script}</code>
        </button>
      )}
      <button className="button" onClick={() => preview.open({ port: FILES, path: '/' })}>
        Show HTML files
      </button>
    </div>
  );
}

/** The script in `package.json` that is likeliest to start a server. */
function useServerScript(): string | undefined {
  const { commands } = usePage();
  const manifest = useAgent(({ tree }) => lookup(tree, 'package.json'));
  const hash = manifest?.kind === 'file' ? manifest.hash : undefined;
  const [found, setFound] = useState<{ hash: string; script?: string }>();
  useEffect(() => {
    if (!hash) return;
    void commands
      .readContent(hash)
      .then((bytes) => {
        const { scripts } = manifestSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
        setFound({ hash, script: ['dev', 'start', 'serve'].find((name) => name in scripts) });
      })
      // A manifest that cannot be read names no script.
      .catch(() => undefined);
  }, [commands, hash]);
  return found?.hash === hash ? found?.script : undefined;
}
