import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ApprovalRequest } from '../../protocol/protocol';
import { Fold } from '../controls/Fold';
import { reveal } from '../page/wording';
import { CommandOutput } from '../terminal/CommandOutput';

const NO_UNDO = 'No undo: this has effects that Restore cannot take back.';

interface Props {
  readonly request: ApprovalRequest;
}

/** What is being asked for, around its changes. Nothing here is shortened. */
export function ApprovalDetails({
  request,
  children,
}: Props & { readonly children: ReactNode }): ReactNode {
  const { why, target, tier, tierReason, rehearsal, changes, payload } = request;
  const warnings = request.irreversible ? [...request.warnings, NO_UNDO] : request.warnings;
  return (
    <div className="approval-details" tabIndex={0}>
      {request.asker && <strong>{request.asker} asks</strong>}
      {why && <p className="approval-why">{reveal(why)}</p>}
      <pre className="approval-target">
        {target
          .split('\n')
          .map((line) => reveal(line))
          .join('↵\n')}
      </pre>
      {tier === 'critical' && tierReason && (
        <p className="callout danger">
          <TriangleAlert />
          {reveal(tierReason)}
        </p>
      )}
      {warnings.map((warning) => (
        <p key={warning} className="callout warning">
          <TriangleAlert />
          {reveal(warning)}
        </p>
      ))}
      <Facts request={request} />
      {payload && (
        <pre className="approval-target" role="group" aria-label="What is sent">
          {payload
            .split('\n')
            .map((line) => reveal(line))
            .join('\n')}
        </pre>
      )}
      {rehearsal?.exitCode === null && (
        <p className="hint" role="status">
          Rehearsing on a copy of the project. Its diff will show here. If you allow it now, what it
          changes passes the gate before it lands.
        </p>
      )}
      {request.status && <p className="hint">{reveal(request.status)}</p>}
      {rehearsal && rehearsal.exitCode !== null && (
        <p className="hint">
          Rehearsed on a copy of the project
          {rehearsal.exitCode !== 0 && `, where it ended with exit ${rehearsal.exitCode}`}.{' '}
          {changes.length > 0 ? 'Exactly this will land:' : 'It changes no file.'}
        </p>
      )}
      {children}
      {rehearsal?.output && (
        <div className="tool-card">
          <Fold
            label="Show output"
            // It gives way to a diff. Without one, the output is all there is to judge.
            openByDefault={rehearsal.exitCode === null || changes.length === 0}
            row={<span className="tool-title">Output</span>}
          >
            <CommandOutput text={rehearsal.output} />
          </Fold>
        </div>
      )}
    </div>
  );
}

function Facts({ request }: Props): ReactNode {
  const { cwd, hosts, variables, rule, tier, tierReason } = request;
  const facts = Object.entries({
    Folder: cwd,
    Hosts: hosts.join(', '),
    Variables: variables.join(', '),
    Rule: rule,
    Tier: tier === 'critical' ? undefined : [tier, tierReason].filter(Boolean).join(': '),
  }).filter(([, value]) => value);
  if (facts.length === 0) return null;
  return (
    <dl className="approval-facts">
      {facts.map(([name, value = '']) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{reveal(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
