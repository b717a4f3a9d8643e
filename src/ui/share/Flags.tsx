import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Flag, FlaggedFile } from '../../share/find-secrets';
import type { PackedSession, ShareOptions } from '../../share/pack';
import { Paged } from '../controls/Paged';
import { counted, reveal } from '../page/wording';

export interface Choosing {
  readonly options: ShareOptions;
  readonly onChoose: (fields: Partial<ShareOptions>) => void;
}

/** The secrets that leaving out the private files did not take away. */
export function Flags(props: Choosing & { readonly packed: PackedSession }): ReactNode {
  const { flags, flaggedFiles } = props.packed;
  return (
    <>
      {flags.length > 0 && <InConversation {...props} flags={flags} />}
      {flaggedFiles.length > 0 && <InFiles {...props} files={flaggedFiles} />}
    </>
  );
}

function InConversation(props: Choosing & { readonly flags: readonly Flag[] }): ReactNode {
  const { flags, options, onChoose } = props;
  const { showFlagged } = options;
  return (
    <section aria-label="Likely secrets" className={calloutClass(showFlagged)}>
      <KeyRound />
      <p role="status">
        <strong>
          {counted(flags.length, 'likely secret')} {showFlagged ? 'will be shared' : 'masked'} in
          the conversation
        </strong>
      </p>
      <label className="check">
        <input
          type="checkbox"
          checked={!showFlagged}
          onChange={() => onChoose({ showFlagged: !showFlagged })}
        />
        Mask {flags.length === 1 ? 'it' : 'them'}
      </label>
      <List items={flags}>{(flag) => <Described flag={flag} />}</List>
    </section>
  );
}

function InFiles(props: Choosing & { readonly files: readonly FlaggedFile[] }): ReactNode {
  const { files, options, onChoose } = props;
  const { includeFlagged: chosen } = options;
  const toggle = (path: string): void =>
    onChoose({
      includeFlagged: chosen.includes(path)
        ? chosen.filter((each) => each !== path)
        : [...chosen, path],
    });
  const isAnyShared = files.some(({ path }) => chosen.includes(path));
  return (
    <section aria-label="Files with a secret" className={calloutClass(isAnyShared)}>
      <KeyRound />
      <p role="status">
        <strong>{counted(files.length, 'file')} with a secret.</strong> Each is left out, unless you
        share it as it is.
      </p>
      <List items={files}>
        {({ path, line, ...flag }) => (
          <label className="check">
            <input type="checkbox" checked={chosen.includes(path)} onChange={() => toggle(path)} />
            <span>
              Share <code>{reveal(path)}</code>, with <Described flag={flag} />{' '}
              {line === null ? 'in its name' : `on line ${line}`}
            </span>
          </label>
        )}
      </List>
    </section>
  );
}

function Described({ flag: { kind, start } }: { readonly flag: Flag }): ReactNode {
  return (
    <>
      {reveal(kind)} {start && <code>{reveal(start)}…</code>}
    </>
  );
}

interface ListProps<Item> {
  readonly items: readonly Item[];
  readonly children: (item: Item) => ReactNode;
}

function List<Item>({ items, children }: ListProps<Item>): ReactNode {
  return (
    <div className="share-list" tabIndex={0}>
      <Paged items={items}>
        {(shown) => (
          <ul>
            {shown.map((item, index) => (
              <li key={index}>{children(item)}</li>
            ))}
          </ul>
        )}
      </Paged>
    </div>
  );
}

function calloutClass(isShared: boolean): string {
  return isShared ? 'callout warning share-flags' : 'callout share-flags';
}
