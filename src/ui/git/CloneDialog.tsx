import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { parseAddress, withoutCredentials } from '../../git/remote/address';
import { Alert } from '../controls/Alert';
import { Line } from '../controls/fields';
import { FormDialog } from '../controls/FormDialog';
import { useAgent, usePage } from '../page/context';
import { ZipPicker } from '../welcome/pickers';
import './git.css';

/** `linked` is the address that a link gave, which is cloned at once, or else empty. */
export function CloneDialog({ linked }: { readonly linked: string }): ReactNode {
  const { actions, agent, settings, commands, documents, view } = usePage();
  const { done, total } = useAgent((state) => state.importing) ?? {};
  const [isBusy, setBusy] = useState(linked !== '');
  const [failure, setFailure] = useState<string | null>(null);

  async function clone(address: string, isFull: boolean): Promise<void> {
    const { url, token } = parseAddress(address);
    if (token) settings.setGitToken(new URL(url).origin, { value: token, remember: false });
    await documents.flush();
    await actions.importProject({ kind: 'clone', address, isFull });
    view.update({ cloning: null });
  }

  function fail(error: unknown): void {
    setBusy(false);
    setFailure(messageOf(error));
  }

  const onOpen = useEffectEvent(() => {
    // A link must not put a token of its own in place of the user's.
    if (linked) clone(withoutCredentials(linked), false).catch(fail);
    const opened = agent.state.project?.id;
    // A zip that is opened instead takes this dialog's place.
    return agent.subscribe(() => {
      if (agent.state.project?.id !== opened) view.update({ cloning: null });
    });
  });
  useEffect(() => onOpen(), []);

  return (
    <FormDialog
      className="git-form"
      title="Clone a repository"
      action={isBusy ? 'Cloning…' : 'Clone'}
      isBusy={isBusy}
      onSubmit={(field) => {
        setBusy(true);
        setFailure(null);
        clone(field('address'), field('isFull') !== '').catch(fail);
      }}
      onCancel={() => {
        if (isBusy) commands.cancelImport().catch(view.report);
        view.update({ cloning: null });
      }}
    >
      <Line
        label="Repository address"
        name="address"
        required
        readOnly={isBusy}
        defaultValue={withoutCredentials(linked)}
        placeholder="owner/repo, or any HTTPS or SSH address"
      />
      <p className="hint">
        The address of a branch opens that branch, and that of a folder only the folder, without
        history. For a private repository you will be asked for a token.
      </p>
      <label className="check">
        <input type="checkbox" name="isFull" disabled={isBusy} />
        All branches and history, not only the latest commit
      </label>
      {isBusy && (
        <progress aria-label="Cloning" max={total || undefined} value={total ? done : undefined} />
      )}
      {failure && (
        <Alert actions={failure.includes(' zip ') && <ZipPicker className="small" />}>
          {failure}
        </Alert>
      )}
    </FormDialog>
  );
}
