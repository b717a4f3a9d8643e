// A project's own hooks: where they stand, and the review that lets them run.
import { Webhook, X } from 'lucide-react';
import { useCallback, useEffect, useState, type ReactNode } from 'react';
import { decodeText } from '../../fs/text';
import { HOOKS_FILE, type HookMoment } from '../../settings/hooks';
import { projectHooks, type NamedFile, type ProjectHooks } from '../../settings/project-hooks';
import { FormDialog } from '../controls/FormDialog';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage, useStore } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { counted, reveal } from '../page/wording';
import './hooks.css';

export const MOMENT_NAMES: Readonly<Record<HookMoment, string>> = {
  'after-edit': 'After an edit',
  'before-command': 'Before a command',
  'turn-end': 'At a turn’s end',
};

/** Of a named file, as much as a review shows. */
const MAX_SHOWN_LENGTH = 50_000;

interface Found extends ProjectHooks {
  readonly projectId: string;
}

interface Standing {
  readonly found: Found;
  /** The version that the user has approved, which may be an earlier one. */
  readonly approved: string | undefined;
}

/** `null` while the project has none to run. The last answer stays until the next, as files change. */
function useStanding(): Standing | null {
  const { commands, settings, view } = usePage();
  const tree = useAgent((agent) => agent.tree);
  const projectId = useAgent((agent) => agent.project?.id);
  const approvals = useStore(settings, (state) => state.approvedHooks);
  const [found, setFound] = useState<Found | null>(null);
  useEffect(() => {
    if (!projectId) return;
    let isCurrent = true;
    projectHooks({ tree, read: (hash) => commands.readContent(hash) }).then((hooks) => {
      if (isCurrent) setFound(hooks && { ...hooks, projectId });
    }, view.report);
    return () => {
      isCurrent = false;
    };
  }, [tree, projectId, commands, view]);
  if (!found || found.projectId !== projectId) return null;
  return found.fault || found.hooks.length > 0 ? { found, approved: approvals[projectId] } : null;
}

/** Above the message box, while the project's hooks do not run. */
export function HooksToReview(): ReactNode {
  const standing = useStanding();
  const [dismissed, setDismissed] = useState<string>();
  if (!standing || [standing.approved, dismissed].includes(standing.found.version)) return null;
  return (
    <Callout {...standing}>
      <IconButton icon={X} label="Dismiss" onClick={() => setDismissed(standing.found.version)} />
    </Callout>
  );
}

/** In Settings. */
export function ProjectHooksState(): ReactNode {
  const standing = useStanding();
  return standing && <Callout {...standing} />;
}

function Callout({
  children,
  ...standing
}: Standing & { readonly children?: ReactNode }): ReactNode {
  const { settings } = usePage();
  const { found, approved } = standing;
  // What is approved is what the dialog showed, even if the files change behind it.
  const [reviewed, setReviewed] = useState<Found | null>(null);

  function approve({ projectId }: Found, version?: string): void {
    const others = Object.entries(settings.state.approvedHooks).filter(([id]) => id !== projectId);
    const own = version === undefined ? [] : [[projectId, version] as const];
    settings.prefer({ approvedHooks: Object.fromEntries([...others, ...own]) });
    setReviewed(null);
  }

  return (
    <div role="group" aria-label="The project’s hooks" className="callout">
      <Webhook />
      <p>{inWords(standing)}</p>
      {approved === found.version ? (
        <button type="button" className="button small" onClick={() => approve(found)}>
          Withdraw approval
        </button>
      ) : (
        !found.fault && (
          <button type="button" className="button small" onClick={() => setReviewed(found)}>
            Review hooks
          </button>
        )
      )}
      {children}
      {reviewed && (
        <FormDialog
          title="The project’s hooks"
          className="hooks-review"
          action="Approve"
          onSubmit={() => approve(reviewed, reviewed.version)}
          onCancel={() => setReviewed(null)}
        >
          <Review {...reviewed} />
        </FormDialog>
      )}
    </div>
  );
}

function inWords({ found: { hooks, version, fault }, approved }: Standing): string {
  if (fault) return `No hook of ${HOOKS_FILE} runs. ${reveal(fault)}`;
  const some = counted(hooks.length, 'hook');
  if (approved === version) return `This project has ${some}, which you have approved.`;
  return approved === undefined
    ? `This project has ${some}, which will run only after your review.`
    : 'This project’s hooks have changed, so they no longer run.';
}

function Review({ hooks, named }: ProjectHooks): ReactNode {
  return (
    <>
      <p className="hint">
        Once approved, these run in the sandbox as the agent works. What they change still passes
        the gate. Any change to {HOOKS_FILE}, or to a file below, ends the approval.
      </p>
      {hooks.map(({ on, match, run }, index) => (
        <div key={index}>
          {MOMENT_NAMES[on]} {match && <code>{reveal(match)}</code>}
          <pre>{reveal(run, '\n')}</pre>
        </div>
      ))}
      {named.map((file) => (
        <NamedText key={file.path} {...file} />
      ))}
    </>
  );
}

function NamedText({ path, hash }: NamedFile): ReactNode {
  const { commands } = usePage();
  const { value, error } = useLoaded(
    useCallback(() => commands.readContent(hash), [commands, hash]),
  );
  const text = value ? (decodeText(value)?.text ?? 'It is not text.') : (error ?? '');
  const rest = text.length > MAX_SHOWN_LENGTH ? '\n[The rest is too long to show here.]' : '';
  return (
    <details open>
      <summary>{reveal(path)}</summary>
      <pre tabIndex={0}>{reveal(text.slice(0, MAX_SHOWN_LENGTH), '\n\t') + rest}</pre>
    </details>
  );
}
