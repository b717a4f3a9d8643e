import { Check, Copy, Download, Scissors, Share } from 'lucide-react';
import { useCallback, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { MAX_LINK_LENGTH } from '../../share/link';
import type { PackedSession, ShareOptions } from '../../share/pack';
import type { ShareScope } from '../../share/timeline';
import { Alert } from '../controls/Alert';
import { Modal } from '../controls/Modal';
import { useAgent, usePage } from '../page/context';
import { download } from '../page/download';
import { useLoaded } from '../page/use-loaded';
import { counted, formatSize } from '../page/wording';
import { Contents } from './Contents';
import { credentialsOf } from './credentials';
import { Flags } from './Flags';
import { reachWarning } from './link-reach';
import './share.css';

const SCOPES: readonly (readonly [scope: ShareScope, title: string, text: string])[] = [
  ['full', 'Whole project', 'The conversation and every file'],
  ['changes', 'Changes only', 'The conversation and the changed files'],
];

export function ShareDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const { settings, commands, documents } = usePage();
  const hasProject = useAgent((agent) => agent.project !== null);
  const [options, setOptions] = useState<ShareOptions>({
    scope: 'full',
    includePrivate: false,
    showFlagged: false,
    includeFlagged: [],
  });
  const choose = (fields: Partial<ShareOptions>): void => setOptions({ ...options, ...fields });

  const { value: packed, error } = useLoaded(
    useCallback(async () => {
      await documents.flush();
      return commands.shareSession(options, credentialsOf(settings, localStorage));
    }, [settings, commands, documents, options]),
  );
  const link = packed && linkTo(packed);
  // What was said of the last link stays in place, dimmed, so that no control jumps or loses focus.
  const [described, setDescribed] = useState(packed);
  if (packed && packed !== described) setDescribed(packed);

  return (
    <Modal title="Share this session" onDismiss={onClose}>
      <div className="modal-body share" aria-busy={!packed && error === undefined}>
        <p className="share-lead">
          The link itself holds the session, so no server sees it. Anyone who has it can read it,
          and it cannot be taken back.
        </p>
        {hasProject && (
          <div role="radiogroup" aria-label="What to share" className="share-scopes">
            {SCOPES.map(([scope, title, text]) => (
              <label key={scope}>
                <input
                  type="radio"
                  name="scope"
                  checked={options.scope === scope}
                  onChange={() => choose({ scope })}
                />
                <strong>{title}</strong>
                <span className="hint">{text}</span>
              </label>
            ))}
          </div>
        )}
        {error !== undefined && <Alert>{error}</Alert>}
        {error === undefined && !described && <progress aria-label="Packing the session" />}
        {error === undefined && described && (
          <>
            <Flags packed={described} options={options} onChoose={choose} />
            <LinkField link={link} />
            <Contents packed={described} options={options} onChoose={choose} />
          </>
        )}
        <p className="hint">
          Finding secrets is best effort. Read the session through before you send it.
        </p>
      </div>
      <footer className="modal-footer share-footer">
        <SendFile file={packed?.file} link={link} />
        <span className="spacer" />
        {link && (
          <a className="button" href={link} target="_blank" rel="noopener">
            Preview
          </a>
        )}
        <button className="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Modal>
  );
}

/** `null` if no browser would open it. The query stays behind, since it can hold instructions. */
function linkTo({ fragment }: PackedSession): string | null {
  const link = fragment && location.origin + location.pathname + fragment;
  return link && link.length <= MAX_LINK_LENGTH ? link : null;
}

interface SendFileProps {
  /** Absent while it is being made. */
  readonly file?: File;
  readonly link?: string | null;
}

/** The session as a file: to the disk, or to the system's share sheet. */
function SendFile({ file, link }: SendFileProps): ReactNode {
  const { view } = usePage();

  async function send(session: File): Promise<void> {
    // Chromium's sheet takes only common types of file, and the link as text opens just the same.
    const sent = link ? new File([link], `${session.name}.txt`, { type: 'text/plain' }) : session;
    try {
      await navigator.share({ files: [sent] });
    } catch (error) {
      if (error instanceof DOMException && error.name === 'AbortError') return;
      view.report(`The share sheet refused the file (${messageOf(error)}). Download it instead.`);
    }
  }

  return (
    <>
      <button className="button" disabled={!file} onClick={() => file && download(file)}>
        <Download /> Download file {file && <span className="hint">{formatSize(file.size)}</span>}
      </button>
      {'canShare' in navigator && (
        <button className="button" disabled={!file} onClick={() => file && void send(file)}>
          <Share /> Send…
        </button>
      )}
    </>
  );
}

interface LinkFieldProps {
  /** `undefined` while it is being made, and `null` if the session is too large for one. */
  readonly link: string | null | undefined;
}

function LinkField({ link }: LinkFieldProps): ReactNode {
  const { view } = usePage();
  const [copied, setCopied] = useState<string | null>(null);
  if (link === null) {
    return (
      <div role="alert" className="callout warning">
        <Scissors />
        <p>
          This is too large for a link, which can hold 2 MB. Share the changes only, or send the
          session file.
        </p>
      </div>
    );
  }

  async function copy(text: string): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(text);
  }

  const warning = link && reachWarning(link);
  return (
    <div className="share-link">
      <input
        readOnly
        aria-label="Session link"
        placeholder="Packing…"
        value={link ?? ''}
        onFocus={(event) => event.currentTarget.select()}
      />
      <button
        className="button primary"
        disabled={!link}
        onClick={() => void copy(link ?? '').catch(view.report)}
      >
        {copied === link ? <Check /> : <Copy />}
        <span aria-live="polite">{copied === link ? 'Copied' : 'Copy link'}</span>
      </button>
      <p className="hint">
        {link ? `${counted(link.length, 'character')}. ` : 'Packing…'}
        {warning && <span className="share-cut">{warning}</span>}
      </p>
    </div>
  );
}
