import type { ReactNode } from 'react';
import type { Skipped } from '../../protocol/protocol';
import { CopyButton } from '../controls/CopyButton';
import { Modal } from '../controls/Modal';
import { Paged } from '../controls/Paged';
import { useAgent, usePage } from '../page/context';
import { counted, reveal } from '../page/wording';
import type { Standing } from './standing';

interface Props {
  readonly name: string;
  readonly standing: Standing;
}

/** Every path at which disk and project differ, and the way to end the link. */
export function FolderDialog({ name, standing }: Props): ReactNode {
  const { actions, commands, projects } = usePage();
  const status = useAgent((agent) => agent.disk);
  const readOnly = useAgent((agent) => agent.readOnly);
  const { unwritten = [], unread = [], notExecutable = [] } = status ?? {};
  const close = (): void => projects.update({ dialog: null });
  /** Progress and failures are shown on the page behind. */
  function leaveTo(work: () => Promise<void>): void {
    close();
    void actions.attempt(work);
  }

  async function unlink(): Promise<void> {
    const left =
      unwritten.length > 0
        ? `, without the ${counted(unwritten.length, 'change')} not on disk`
        : '';
    const isSure = await projects.confirm({
      title: `Unlink ${name}?`,
      text: `The project goes on as a copy in this browser, and cannot be linked again. The folder stays as it is${left}.`,
      action: 'Unlink',
    });
    if (isSure) await commands.unlinkFolder();
  }

  return (
    <Modal title={`Linked to ${name}`} onDismiss={close}>
      <div className="modal-body folder-details">
        <p>
          <strong>{standing.text}.</strong> What lands in the project is written to this folder.{' '}
          {status?.isWatching
            ? 'What other programs change there arrives by itself.'
            : 'What other programs change there is read when you come back to this page.'}
        </p>
        {status?.fault && <p className="callout warning">{reveal(status.fault.message)}</p>}
        <Paths title="Not on disk yet" items={unwritten} />
        {notExecutable.length > 0 && (
          <section aria-label="May not be executable">
            <h3>May not be executable</h3>
            <p className="hint">A page cannot set the bit. Run this in the folder.</p>
            <div className="folder-path">
              <code>{reveal(chmodOf(notExecutable))}</code>
              <CopyButton label="Copy the command" text={() => chmodOf(notExecutable)} />
              <button
                className="button small"
                onClick={() => leaveTo(() => commands.forgetModes())}
              >
                Done
              </button>
            </div>
          </section>
        )}
        <Paths title="Not read" items={unread}>
          {({ path, isIgnored }) =>
            isIgnored && (
              <button
                className="button small"
                aria-label={`Read ${reveal(path)}`}
                onClick={() => leaveTo(() => commands.includeFolder(path))}
              >
                Read
              </button>
            )
          }
        </Paths>
      </div>
      <footer className="modal-footer">
        <button className="button" disabled={readOnly} onClick={() => leaveTo(unlink)}>
          Unlink
        </button>
        <span className="spacer" />
        <button className="button primary" onClick={close}>
          Close
        </button>
      </footer>
    </Modal>
  );
}

interface PathsProps<Item> {
  readonly title: string;
  readonly items: readonly Item[];
  /** What can be done about one. */
  readonly children?: (item: Item) => ReactNode;
}

function Paths<Item extends Skipped>({ title, items, children }: PathsProps<Item>): ReactNode {
  if (items.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <Paged items={items}>
        {(shown) => (
          <ul>
            {shown.map((item) => (
              <li key={item.path} className="folder-path">
                <p>
                  <code>{reveal(item.path)}</code> <span className="hint">{item.reason}</span>
                </p>
                {children?.(item)}
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
}

/** The model chooses these names, and the user pastes them into a real shell. */
function chmodOf(paths: readonly string[]): string {
  const quoted = paths.map((path) => `'./${path.replace(/['\\]/g, "'\\$&'")}'`);
  return `chmod +x ${quoted.join(' ')}`;
}
