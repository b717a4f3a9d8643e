import type { ReactNode } from 'react';
import type { PackedSession } from '../../share/pack';
import { Paged } from '../controls/Paged';
import { counted, reveal } from '../page/wording';
import type { Choosing } from './Flags';

/** More than these are folded away. */
const MAX_NAMED_PATHS = 6;

/** What is in the link, and what is not. */
export function Contents(props: Choosing & { readonly packed: PackedSession }): ReactNode {
  const { packed, options, onChoose } = props;
  const { messages, files, repository, leftOut, withheldCalls } = packed;
  const { includePrivate } = options;
  return (
    <dl className="share-contents">
      <dt>In it</dt>
      <dd>
        {counted(messages, 'message')} with the replies and calls, and {counted(files, 'file')}
        {options.scope === 'changes' && ', before and after'}
        {repository && (
          <p>
            The address and the commit of <code>{reveal(repository)}</code>
          </p>
        )}
      </dd>
      {(leftOut.length > 0 || withheldCalls > 0 || includePrivate) && (
        <>
          <dt>Left out</dt>
          <dd>
            <Paths paths={leftOut} />
            {withheldCalls > 0 && (
              <p>The arguments and results of {counted(withheldCalls, 'private call')}</p>
            )}
            <label className="check">
              <input
                type="checkbox"
                checked={includePrivate}
                onChange={() => onChoose({ includePrivate: !includePrivate })}
              />
              <span className={includePrivate ? 'danger-text' : undefined}>
                Include git-ignored files and files of secrets
              </span>
            </label>
          </dd>
        </>
      )}
      <dt>Never in it</dt>
      <dd>Your keys, tokens, settings, grants and memory; reasoning; pasted images</dd>
    </dl>
  );
}

function Paths({ paths }: { readonly paths: readonly string[] }): ReactNode {
  // A build folder's many files would crowd out the one at the root that matters.
  const depthOf = (path: string): number => path.split('/').length;
  const sorted = paths.toSorted((a, b) => depthOf(a) - depthOf(b));
  const others = sorted.slice(MAX_NAMED_PATHS);
  return (
    <>
      {sorted.length > 0 && pathList(sorted.slice(0, MAX_NAMED_PATHS))}
      {others.length > 0 && (
        <details>
          <summary>and {counted(others.length, 'other')}</summary>
          <Paged items={others}>{pathList}</Paged>
        </details>
      )}
    </>
  );
}

function pathList(paths: readonly string[]): ReactNode {
  return (
    <p className="share-paths">
      {paths.map((path) => (
        <code key={path}>{reveal(path)}</code>
      ))}
    </p>
  );
}
