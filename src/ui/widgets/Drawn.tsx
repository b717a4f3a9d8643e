// What some calls show in place of a row. It is all read from their arguments.
import { lazy, useMemo, type ReactNode } from 'react';
import type { z } from 'zod';
import { emailSchema } from '../../session/content/email';
import type { ToolCall } from '../../session/events';
import { widgetSchema, type Widget } from '../../session/content/widget';
import { Deferred } from '../controls/Deferred';
import { DataTable } from './DataTable';
import { EmailDraft } from './EmailDraft';
import { WidgetForm } from './WidgetForm';
import './widgets.css';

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
