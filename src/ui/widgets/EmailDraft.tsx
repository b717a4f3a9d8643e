import { Download, Mail } from 'lucide-react';
import type { ReactNode } from 'react';
import { emlOf, mailtoOf, type Email } from '../../session/content/email';
import { download } from '../page/download';
import { reveal } from '../page/wording';

/** Windows drops a longer link, and some mail apps cut it. */
const MAX_LINK_LENGTH = 2000;

export function EmailDraft({ email }: { readonly email: Email }): ReactNode {
  const link = mailtoOf(email);
  const save = (): void =>
    download(new File([emlOf(email)], 'draft.eml', { type: 'message/rfc822' }));
  return (
    <div role="group" className="result-card email-draft" aria-label="Email draft">
      <header>
        <Mail />
        <h3>Draft</h3>
        <span className="spacer" />
        <span className="hint">Nothing was sent</span>
      </header>
      <dl>
        <dt>To</dt>
        <dd>{reveal(email.to.join(', '))}</dd>
        <dt>Subject</dt>
        <dd>{reveal(email.subject)}</dd>
      </dl>
      <p className="verbatim" tabIndex={0}>
        {email.body}
      </p>
      <footer>
        {link.length <= MAX_LINK_LENGTH && (
          <a className="button primary" href={link} target="_blank" rel="noreferrer">
            Open in mail app
          </a>
        )}
        <button className="button" onClick={save}>
          <Download /> Save as .eml
        </button>
      </footer>
    </div>
  );
}
