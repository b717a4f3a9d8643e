import { Lock, Plus, TriangleAlert, X } from 'lucide-react';
import { Fragment, useCallback, type ReactNode } from 'react';
import { faultInRule, faultInRuleTool } from '../../agent/gate/rule-faults';
import { describeRule, profileSchema, type Profile, type Rule } from '../../settings/rules';
import { IconButton } from '../controls/IconButton';
import { Select } from '../controls/Select';
import { usePage } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { CONDITIONS, type SectionProps } from './settings-draft';

const PROFILE_NAMES: Record<Profile, string> = {
  'read-only': 'Read-only',
  'no-network': 'No network',
};

const EXAMPLES = { tool: 'delete', path: '.env*', command: 'git push', host: '*.example.com' };

/** A rule for a tool that is not there can be saved, since the tool may come back. */
export function rulesFault(rules: readonly Rule[]): string | null {
  const faults = rules.map(faultInRule);
  const index = faults.findIndex(Boolean);
  return index < 0 ? null : `Rule ${index + 1} can match nothing. ${faults[index] ?? ''}`;
}

export function RulesSection({ draft, onChange }: SectionProps): ReactNode {
  const { host } = usePage().settings;
  const { rules, profiles } = draft;

  const { commands } = usePage();
  const { value: builtIn } = useLoaded(useCallback(() => commands.listBuiltInTools(), [commands]));
  const known = builtIn && {
    builtIn: builtIn.map(({ name }) => name),
    custom: draft.tools.customTools.map(({ name }) => name),
    servers: Object.keys(draft.tools.mcpServers),
  };

  function whyIdle(rule: Rule): ReactNode {
    const why = faultInRule(rule) ?? (known && faultInRuleTool(rule, known));
    return (
      why && (
        <p role="status" className="callout warning">
          <TriangleAlert /> This rule can match nothing. {why}
        </p>
      )
    );
  }

  function setProfile(profile: Profile, on: boolean): void {
    const others = profiles.filter((other) => other !== profile);
    onChange({ profiles: on ? [...others, profile] : others });
  }

  return (
    <section>
      <h3>Rules</h3>
      <p className="hint">
        Rules outrank every mode and grant. One applies where all its filled fields match; * stands
        for anything.
      </p>
      <div className="profiles">
        {profileSchema.options.map((profile) => (
          <label key={profile} className="check">
            <input
              type="checkbox"
              checked={profiles.includes(profile) || host.profiles.includes(profile)}
              disabled={host.profiles.includes(profile)}
              onChange={(event) => setProfile(profile, event.target.checked)}
            />
            {PROFILE_NAMES[profile]}
            {host.profiles.includes(profile) && <span className="hint">set by the host</span>}
          </label>
        ))}
      </div>
      {host.rules.map((rule, index) => (
        <Fragment key={index}>
          <p className="host-rule">
            <Lock /> <code>{describeRule(rule)}</code> <span className="hint">set by the host</span>
          </p>
          {whyIdle(rule)}
        </Fragment>
      ))}
      {rules.map((rule, index) => (
        <Fragment key={index}>
          <RuleFields
            name={`Rule ${index + 1}`}
            rule={rule}
            onChange={(changed) => onChange({ rules: rules.with(index, changed) })}
            onRemove={() => onChange({ rules: rules.toSpliced(index, 1) })}
          />
          {whyIdle(rule)}
        </Fragment>
      ))}
      <button
        type="button"
        className="button"
        onClick={() => onChange({ rules: [...rules, { effect: 'deny' }] })}
      >
        <Plus /> Add a rule
      </button>
    </section>
  );
}

interface RuleFieldsProps {
  readonly name: string;
  readonly rule: Rule;
  readonly onChange: (rule: Rule) => void;
  readonly onRemove: () => void;
}

function RuleFields({ name, rule, onChange, onRemove }: RuleFieldsProps): ReactNode {
  return (
    <div role="group" aria-label={name} className="rule">
      <Select
        label="Effect"
        value={rule.effect}
        options={{ deny: 'Deny', ask: 'Always ask' }}
        onChange={(effect) => onChange({ ...rule, effect })}
      />
      {CONDITIONS.map((condition) => (
        <label key={condition} className="field">
          <span className="capitalised">{condition}</span>
          <input
            spellCheck={false}
            autoCapitalize="off"
            placeholder="any"
            title={`For example: ${EXAMPLES[condition]}`}
            value={rule[condition] ?? ''}
            onChange={(event) => onChange({ ...rule, [condition]: event.target.value })}
          />
        </label>
      ))}
      <IconButton icon={X} label="Remove this rule" onClick={onRemove} />
    </div>
  );
}
