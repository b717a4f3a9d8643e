import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { faultInHook, HOOKS_FILE, type Hook } from '../../settings/hooks';
import { Line } from '../controls/fields';
import { IconButton } from '../controls/IconButton';
import { Select } from '../controls/Select';
import type { SectionProps } from '../settings/settings-draft';
import { MOMENT_NAMES, ProjectHooksState } from './ProjectHooks';

export function hooksFault(hooks: readonly Hook[]): string | null {
  const faults = hooks.map(faultInHook);
  const index = faults.findIndex(Boolean);
  return index < 0 ? null : `Hook ${index + 1} cannot run. ${faults[index] ?? ''}`;
}

export function HooksSection({ draft: { hooks }, onChange }: SectionProps): ReactNode {
  return (
    <section aria-label="Hooks">
      <h3>Hooks</h3>
      <p className="hint">
        Commands for formatters and house rules. What they change is in the diff that you approve,
        and a failure goes to the model. These run in every project; one project’s go in{' '}
        {HOOKS_FILE}.
      </p>
      {hooks.map((hook, index) => (
        <HookFields
          key={index}
          name={`Hook ${index + 1}`}
          hook={hook}
          onChange={(changed) => onChange({ hooks: hooks.with(index, changed) })}
          onRemove={() => onChange({ hooks: hooks.toSpliced(index, 1) })}
        />
      ))}
      <button
        type="button"
        className="button"
        onClick={() => onChange({ hooks: [...hooks, { on: 'after-edit', run: '' }] })}
      >
        <Plus /> Add a hook
      </button>
      <ProjectHooksState />
    </section>
  );
}

interface HookFieldsProps {
  readonly name: string;
  readonly hook: Hook;
  readonly onChange: (hook: Hook) => void;
  readonly onRemove: () => void;
}

function HookFields({ name, hook, onChange, onRemove }: HookFieldsProps): ReactNode {
  const isForCommands = hook.on === 'before-command';
  return (
    <div role="group" aria-label={name} className="rule hook">
      <Select
        label="When"
        value={hook.on}
        options={MOMENT_NAMES}
        onChange={(on) => onChange({ ...hook, on })}
      />
      <Line
        label="Only for"
        placeholder="any"
        title={`For example: ${isForCommands ? 'git commit' : '*.{ts,tsx}'}`}
        value={hook.match ?? ''}
        onChange={(event) => onChange({ ...hook, match: event.target.value })}
      />
      <Line
        label="Run"
        placeholder={isForCommands ? 'sh check.sh {{command}}' : 'npx prettier --write {{files}}'}
        value={hook.run}
        onChange={(event) => onChange({ ...hook, run: event.target.value })}
      />
      <IconButton icon={X} label="Remove this hook" onClick={onRemove} />
    </div>
  );
}
