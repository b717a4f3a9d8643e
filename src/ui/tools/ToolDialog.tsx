import { useState, type ReactNode } from 'react';
import { methodSchema, type CustomTool, type HttpBody } from '../../settings/custom-tools';
import { Line, Lines } from '../controls/fields';
import type { FieldReader } from '../controls/FormDialog';
import { Segments } from '../controls/Segments';
import { Select } from '../controls/Select';
import { usePage } from '../page/context';
import { EditDialog } from './EditDialog';
import { parseHeaders, parseObject, writePairs } from './written';

type Body = CustomTool['body'];

const LEVELS = {
  read: 'Read: never asks',
  write: 'Write: asks in Manual mode',
  shell: 'Shell: asks in Manual and Edits',
};
const KINDS = [
  ['shell', 'Shell'],
  ['http', 'HTTP'],
  ['script', 'JavaScript'],
] as const;
const METHODS = Object.fromEntries(methodSchema.options.map((method) => [method, method]));

const SCHEMA_EXAMPLE = `{
  "type": "object",
  "properties": { "query": { "type": "string" } },
  "required": ["query"]
}`;

interface Props {
  readonly tool?: CustomTool;
  /** The names that the user's other tools have. */
  readonly taken: readonly string[];
  readonly onDone: (tool: CustomTool) => void;
  readonly onClose: () => void;
}

export function ToolDialog({ tool, taken, onDone, onClose }: Props): ReactNode {
  const { commands } = usePage();
  const body = tool?.body;
  const [level, setLevel] = useState(tool?.level ?? 'shell');
  const [kind, setKind] = useState(body?.kind ?? 'shell');

  async function submit(field: FieldReader): Promise<void> {
    const name = field('name');
    if (taken.includes(name)) throw new Error(`Another of your tools is named ${name}.`);
    const written = {
      name,
      description: field('description'),
      parameters: parseObject(field('parameters') || '{}', 'The schema'),
      level,
      body: bodyIn(field, kind),
      remember: tool?.remember,
    };
    await commands.checkCustomTool(written);
    onDone(written);
  }

  // The other bodies are only hidden, so that a look at one loses nothing that was typed.
  return (
    <EditDialog title="Your own tool" onSubmit={submit} onClose={onClose}>
      <div className="field-row">
        <Line label="Name" name="name" defaultValue={tool?.name} placeholder="search_notes" />
        <Select label="Danger level" value={level} options={LEVELS} onChange={setLevel} />
      </div>
      <Line
        label="Description"
        name="description"
        defaultValue={tool?.description}
        placeholder="What it does, and when the model should use it"
      />
      <Lines
        label="Parameter schema"
        name="parameters"
        placeholder={SCHEMA_EXAMPLE}
        defaultValue={tool && JSON.stringify(tool.parameters, null, 2)}
      />
      <Segments label="Kind" options={KINDS} value={kind} onChange={setKind} />
      <div className="tool-body" hidden={kind !== 'shell'}>
        <Lines
          label="Command"
          name="template"
          placeholder="grep -rn -- {{query}} notes"
          defaultValue={body?.kind === 'shell' ? body.template : ''}
        />
        <p className="hint">
          {'Each {{name}} becomes that argument, as data. It needs no quotes.'}
        </p>
      </div>
      <div className="tool-body" hidden={kind !== 'http'}>
        <HttpFields body={body?.kind === 'http' ? body : undefined} />
      </div>
      <div className="tool-body" hidden={kind !== 'script'}>
        <Lines
          label="Code"
          name="code"
          className="tall"
          placeholder="return require('node:fs').readFileSync(args.query, 'utf8').length;"
          defaultValue={body?.kind === 'script' ? body.code : ''}
        />
        <p className="hint">
          The body of an async function, run by Node in the sandbox. It gets args, and what it
          returns or prints is the result.
        </p>
      </div>
    </EditDialog>
  );
}

function HttpFields({ body }: { readonly body?: HttpBody }): ReactNode {
  const [method, setMethod] = useState<string>(body?.method ?? 'GET');
  return (
    <>
      <div className="field-row request-line">
        <Select label="Method" value={method} options={METHODS} onChange={setMethod} />
        <input type="hidden" name="method" value={method} />
        <Line
          label="URL"
          name="url"
          defaultValue={body?.url}
          placeholder="https://example.com/search?q={{query}}"
        />
      </div>
      <Lines
        label="Headers"
        name="headers"
        placeholder="Name: value"
        defaultValue={writePairs(body?.headers ?? {}, ': ')}
      />
      {method !== 'GET' && (
        <Lines
          label="Body"
          name="body"
          placeholder="Empty sends the arguments as JSON"
          defaultValue={body?.body}
        />
      )}
      <p className="hint">
        {'Each {{name}} is encoded for its place. The server must allow this page’s origin (CORS).'}
      </p>
    </>
  );
}

function bodyIn(field: FieldReader, kind: Body['kind']): Body {
  function needed(name: string, what: string): string {
    if (field(name)) return field(name);
    throw new Error(`The tool needs ${what}.`);
  }
  switch (kind) {
    case 'shell':
      return { kind, template: needed('template', 'a command') };
    case 'script':
      return { kind, code: needed('code', 'its code') };
    case 'http':
      return {
        kind,
        method: methodSchema.parse(field('method')),
        url: needed('url', 'a URL'),
        headers: parseHeaders(field('headers')),
        body: field('body'),
      };
  }
}
