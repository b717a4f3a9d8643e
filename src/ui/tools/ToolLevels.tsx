import type { ReactNode } from 'react';
import type { ListedTool, McpServer } from '../../settings/mcp';
import { Select } from '../controls/Select';
import { counted, reveal } from '../page/wording';
import { without } from './tools-draft';

type Levels = NonNullable<McpServer['levels']>;

const CHOICES = { none: 'No level', read: 'Read', write: 'Write', shell: 'Shell', off: 'Off' };

interface Props {
  readonly tools: readonly ListedTool[];
  readonly levels: Levels;
  readonly onChange: (levels: Levels) => void;
}

export function ToolLevels({ tools, levels, onChange }: Props): ReactNode {
  const chosen = new Map(Object.entries(levels));
  return (
    <details className="tool-levels">
      <summary>Connected: {counted(tools.length, 'tool')}</summary>
      <p className="hint">
        Read never asks. Write asks in Manual mode. Shell, or no level, asks in Manual and Edits.
      </p>
      {tools.map(({ name, description }) => (
        <div key={name} className="tool-item">
          <code>{reveal(name)}</code>
          <span className="hint clipped" title={description}>
            {description}
          </span>
          <Select
            look="chip"
            label={`Level of ${name}`}
            value={chosen.get(name) ?? 'none'}
            options={CHOICES}
            onChange={(level) =>
              onChange(level === 'none' ? without(levels, name) : { ...levels, [name]: level })
            }
          />
        </div>
      ))}
    </details>
  );
}
