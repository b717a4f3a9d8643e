import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Flag, ShareOptions } from '../../share/pack';
import { Paged } from '../controls/Paged';
import { counted, reveal } from '../page/wording';

export interface Choosing {
  readonly options: ShareOptions;
  readonly onChoose: (fields: Partial<ShareOptions>) => void;
}

/** The likely secrets that leaving out the private files did not take away. */
export function Flags(props: Choosing & { readonly flags: readonly Flag[] }): ReactNode {
  const { flags, options, onChoose } = props;
  if (flags.length === 0) return null;
  const { maskFlagged } = options;
  return (
    <section
      aria-label="Likely secrets"
      className={maskFlagged ? 'callout share-flags' : 'callout warning share-flags'}
    >
      <KeyRound />
      <p role="alert">
        <strong>
          {counted(flags.length, 'likely secret')} {maskFlagged ? 'masked' : 'would be shared'}
        </strong>
      </p>
      <label className="check">
        <input
          type="checkbox"
          checked={maskFlagged}
          onChange={() => onChoose({ maskFlagged: !maskFlagged })}
        />
        Mask {flags.length === 1 ? 'it' : 'them'}
      </label>
      <div className="share-list" tabIndex={0}>
        <Paged items={flags}>
          {(shown) => (
            <ul>
              {shown.map(({ kind, start, place }, index) => (
                <li key={index}>
                  {kind} <code>{reveal(start)}…</code> in{' '}
                  {place === null ? 'the conversation' : <code>{reveal(place)}</code>}
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </section>
  );
}
