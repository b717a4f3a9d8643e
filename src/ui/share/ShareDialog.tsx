import { useCallback, useState, type ReactNode } from 'react';
import { MAX_LINK_LENGTH } from '../../share/link';
import type { PackedSession, ShareOptions } from '../../share/pack';
import type { ShareScope } from '../../share/timeline';
import { Alert } from '../controls/Alert';
import { Modal } from '../controls/Modal';
import { useAgent, usePage } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { Contents } from './Contents';
import { credentialsOf } from './credentials';
import { Flags } from './Flags';
import { LinkField } from './LinkField';
import { SendFile } from './SendFile';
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
