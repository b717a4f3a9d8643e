import { Pencil, Plus, X } from 'lucide-react';
import { useCallback, useState, type ReactNode } from 'react';
import { IconButton } from '../controls/IconButton';
import { usePage } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import type { SectionProps } from '../settings/settings-draft';
import { TokenKeeping } from './TokenKeeping';
import { ToolDialog } from './ToolDialog';
import type { ToolsDraft } from './tools-draft';
import './tools.css';

export function ToolsSection({ draft: { tools }, onChange }: SectionProps): ReactNode {
  /** An index past the last is a new tool. */
  const [editing, setEditing] = useState<number | null>(null);
  const { customTools, disabledTools } = tools;
  const change = (fields: Partial<ToolsDraft>): void =>
    onChange({ tools: { ...tools, ...fields } });

  return (
    <section aria-label="Tools">
      <h3>Tools</h3>
      <p className="hint">
        Give the model a shell command, an HTTP request or a script of your own.
      </p>
      <div className="tool-list">
        {customTools.map((tool, index) => (
          <div key={tool.name} role="group" aria-label={tool.name}>
            <div className="tool-item">
              <label className="check">
                <input
                  type="checkbox"
                  checked={!tool.disabled}
                  onChange={() =>
                    change({
                      customTools: customTools.with(index, { ...tool, disabled: !tool.disabled }),
                    })
                  }
                />
                <strong className="clipped">{tool.name}</strong>
              </label>
              <span className="hint clipped" title={tool.description}>
                {tool.description}
              </span>
              <span className="tag">{tool.level}</span>
              <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(index)} />
              <IconButton
                icon={X}
                label="Remove"
                onClick={() => change({ customTools: customTools.toSpliced(index, 1) })}
              />
            </div>
            <TokenKeeping
              holder={tool}
              onChange={(remember) =>
                change({ customTools: customTools.with(index, { ...tool, remember }) })
              }
            />
          </div>
        ))}
      </div>
      <button type="button" className="button" onClick={() => setEditing(customTools.length)}>
        <Plus /> Add a tool
      </button>
      <BuiltInTools off={disabledTools} onChange={(off) => change({ disabledTools: off })} />
      {editing !== null && (
        <ToolDialog
          tool={customTools[editing]}
          taken={customTools.toSpliced(editing, 1).map(({ name }) => name)}
          onDone={(written) => {
            const tool = { ...customTools[editing], ...written };
            change({ customTools: customTools.toSpliced(editing, 1, tool) });
          }}
          onClose={() => setEditing(null)}
        />
      )}
    </section>
  );
}

interface BuiltInProps {
  readonly off: readonly string[];
  readonly onChange: (off: readonly string[]) => void;
}

function BuiltInTools({ off, onChange }: BuiltInProps): ReactNode {
  const { commands } = usePage();
  const { value: tools = [] } = useLoaded(
    useCallback(() => commands.listBuiltInTools(), [commands]),
  );
  return (
    <fieldset className="built-in-tools">
      <legend>Built-in tools</legend>
      <p className="hint">The model is not told of one that is off, and a call to it is refused.</p>
      {tools.map(({ name, description }) => (
        <label key={name} className="check" title={description}>
          <input
            type="checkbox"
            checked={!off.includes(name)}
            onChange={({ target }) =>
              onChange(target.checked ? off.filter((other) => other !== name) : [...off, name])
            }
          />
          <code className="clipped">{name}</code>
        </label>
      ))}
    </fieldset>
  );
}
