import { File } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Alert } from '../controls/Alert';
import { Deferred, Loading } from '../controls/Deferred';
import { Empty } from '../controls/Empty';
import { ImagePreview, isImage } from '../files/ImagePreview';
import { useStore } from '../page/context';
import { formatEncoding, reveal } from '../page/wording';
import type { Document } from './document';

const CodeEditor = lazy(async () => ({ default: (await import('./CodeEditor')).CodeEditor }));

interface Props {
  readonly document: Document;
}

export function DocumentView({
  document,
  isShown,
}: Props & { readonly isShown: boolean }): ReactNode {
  const content = useStore(document, (state) => state.content);
  const path = reveal(document.path);
  switch (content.kind) {
    case 'loading':
      return <Loading />;
    case 'described':
      if (isImage(document.path)) return <ImagePreview path={document.path} />;
      return (
        <Empty icon={File} title={path}>
          {content.description}
        </Empty>
      );
    case 'text':
      return (
        <>
          <div className="document-facts">
            <span className="clipped">{path}</span>
            <span>{document.isDependency ? 'Read-only' : formatEncoding(content.file)}</span>
          </div>
          <Obstacle document={document} />
          {isImage(document.path) && <ImagePreview path={document.path} strip />}
          <Deferred>
            <CodeEditor document={document} isShown={isShown} />
          </Deferred>
        </>
      );
  }
}

const CAUSES = {
  changed: 'This file changed while you were typing. Choose which version to keep.',
  removed: 'This file was removed while you were typing. Copy what you need from here.',
};

function Obstacle({ document }: Props): ReactNode {
  const obstacle = useStore(document, (state) => state.obstacle);
  if (!obstacle) return null;
  const actions = (
    <>
      {obstacle.kind === 'changed' && (
        <button className="button" onClick={() => void document.keepMine()}>
          Keep my version
        </button>
      )}
      <button className="button" onClick={() => void document.discardMine()}>
        Discard my version
      </button>
    </>
  );
  return (
    <Alert actions={actions}>
      Not saved. {obstacle.kind === 'failed' ? obstacle.message : CAUSES[obstacle.kind]}
    </Alert>
  );
}
