import { KeyRound, Waypoints, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Line } from '../controls/fields';
import { usePage } from '../page/context';
import type { GitDraft } from './git-draft';
import './git.css';

interface Props {
  readonly draft: GitDraft;
  readonly onChange: (draft: GitDraft) => void;
}

export function GitSection({ draft, onChange }: Props): ReactNode {
  const { defaultProxy } = usePage().settings;
  const field = (key: 'name' | 'email' | 'proxy', label: string, placeholder = ''): ReactNode => (
    <Line
      label={label}
      placeholder={placeholder}
      value={draft[key]}
      onChange={(event) => onChange({ ...draft, [key]: event.target.value })}
    />
  );
  return (
    <section>
      <h3>Git</h3>
      <div className="field-row">
        {field('name', 'Name in commits')}
        {field('email', 'Email in commits')}
      </div>
      {field('proxy', 'Git proxy', defaultProxy)}
      <p className="hint">
        GitHub, GitLab and Bitbucket can be reached only through a proxy. One that you name here
        carries your code and your tokens without asking.
      </p>
      {draft.isAgreed && (
        <Kept icon={Waypoints} onForget={() => onChange({ ...draft, isAgreed: false })}>
          {`Your consent to ${new URL(defaultProxy).host}`}
        </Kept>
      )}
      {draft.origins.map((origin) => (
        <Kept
          key={origin}
          icon={KeyRound}
          onForget={() =>
            onChange({ ...draft, origins: draft.origins.filter((other) => other !== origin) })
          }
        >
          {`Your token for ${new URL(origin).host}`}
        </Kept>
      ))}
    </section>
  );
}

interface KeptProps {
  readonly icon: LucideIcon;
  readonly onForget: () => void;
  readonly children: string;
}

function Kept({ icon: Icon, onForget, children }: KeptProps): ReactNode {
  return (
    <div className="git-kept">
      <Icon />
      <span className="clipped">{children}</span>
      <button
        type="button"
        className="button small"
        aria-label={`Forget: ${children}`}
        onClick={onForget}
      >
        Forget
      </button>
    </div>
  );
}
