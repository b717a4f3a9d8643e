// What some calls show in place of a row. It is all read from their arguments.
import { Download, Mail } from 'lucide-react';
import { lazy, useMemo, type ReactNode } from 'react';
import type { z } from 'zod';
import { emailSchema, emlOf, mailtoOf, type Email } from '../../session/content/email';
import type { ToolCall } from '../../session/events';
import { widgetSchema, type Widget } from '../../session/content/widget';
import { Deferred } from '../controls/Deferred';
import { download } from '../page/download';
import { reveal } from '../page/wording';
import { DataTable } from './DataTable';
import { WidgetForm } from './WidgetForm';
import './widgets.css';

/** Windows drops a longer link, and some mail apps cut it. */
const MAX_LINK_LENGTH = 2000;

const Chart = lazy(async () => ({ default: (await import('./Chart')).Chart }));

const NAMES = { table: 'Table', bar: 'Chart', line: 'Chart', form: 'Form' };

interface Props {
  readonly call: ToolCall;
  /** Shown if the arguments are not valid, as in a link that left them out. */
  readonly otherwise: ReactNode;
}

export function Drawn({ call: { name, arguments: json }, otherwise }: Props): ReactNode {
  const drawing = useMemo(() => {
    if (name === 'send_email') {
      const email = parse(json, emailSchema);
      return email && <EmailDraft email={email} />;
    }
    const widget = parse(json, widgetSchema);
    return widget && <WidgetCard widget={widget} />;
  }, [name, json]);
  return drawing ?? otherwise;
}

/** As the pipeline does: `null` stands for what is left out. */
function parse<Value>(json: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(json, (_, value: unknown) => value ?? undefined));
  } catch {
    return undefined;
  }
}

function WidgetCard({ widget }: { readonly widget: Widget }): ReactNode {
  const { type, title } = widget;
  return (
    <div role="group" className="result-card widget" aria-label={title || NAMES[type]}>
      {title && <h3>{title}</h3>}
      {type === 'table' ? (
        <DataTable widget={widget} />
      ) : type === 'form' ? (
        <WidgetForm widget={widget} />
      ) : (
        <Deferred>
          <Chart widget={widget} />
        </Deferred>
      )}
    </div>
  );
}

function EmailDraft({ email }: { readonly email: Email }): ReactNode {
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
