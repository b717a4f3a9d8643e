import { BookOpen, FileText, ShieldX, X } from 'lucide-react';
import { lazy, useState, type ReactNode } from 'react';
import type { Attachment, PastedImage } from '../../session/content/message';
import { Deferred } from '../controls/Deferred';
import { IconButton } from '../controls/IconButton';
import { reveal } from '../page/wording';
import { urlOf } from './images';
import './enclosures.css';

const Modal = lazy(async () => ({ default: (await import('../controls/Modal')).Modal }));

interface Props {
  readonly images?: readonly PastedImage[];
  readonly attachments?: readonly Attachment[];
  readonly onRemoveImage?: (index: number) => void;
}

/** What goes with a message's text. Each opens, to show what the model gets. */
export function Enclosures({ images = [], attachments = [], onRemoveImage }: Props): ReactNode {
  if (images.length + attachments.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="enclosures">
      {images.map((image, index) => (
        <li key={index} className="thumbnail">
          <Enclosure title={`Image ${index + 1}`} whole={<img src={urlOf(image)} alt="" />}>
            <img src={urlOf(image)} alt={`Image ${index + 1}`} />
          </Enclosure>
          {onRemoveImage && (
            <IconButton
              icon={X}
              label={`Remove image ${index + 1}`}
              className="remove"
              onClick={() => onRemoveImage(index)}
            />
          )}
        </li>
      ))}
      {attachments.map(({ kind, name, text, withheld }, index) => (
        <li key={index} className="attachment" data-withheld={withheld}>
          <Enclosure title={reveal(name)} whole={<pre className="verbatim">{text}</pre>}>
            {withheld ? <ShieldX /> : kind === 'skill' ? <BookOpen /> : <FileText />}
            <span className="clipped">{reveal(name)}</span>
            {withheld && <span title={text}>not sent</span>}
          </Enclosure>
        </li>
      ))}
    </ul>
  );
}

interface EnclosureProps {
  readonly title: string;
  readonly whole: ReactNode;
  readonly children: ReactNode;
}

function Enclosure({ title, whole, children }: EnclosureProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button onClick={() => setOpen(true)}>{children}</button>
      {isOpen && (
        <Deferred fallback={null}>
          <Modal title={title} onDismiss={() => setOpen(false)}>
            <div className="modal-body enclosure" tabIndex={0}>
              {whole}
            </div>
            <footer className="modal-footer">
              <button className="button" onClick={() => setOpen(false)}>
                Close
              </button>
            </footer>
          </Modal>
        </Deferred>
      )}
    </>
  );
}
