import { CaseSensitive, LoaderCircle, Regex, Search, SearchX, Sparkles, X } from 'lucide-react';
import { useCallback, useEffect, useRef, useState, type ReactNode } from 'react';
import type { Bytes, Hash } from '../../base/hash';
import type { Commands } from '../../protocol/protocol';
import { Alert } from '../controls/Alert';
import { Empty } from '../controls/Empty';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage, useStore } from '../page/context';
import { counted } from '../page/wording';
import type { Listing } from './navigation';
import { MatchList, stepThroughPlaces } from './PlaceList';
import { useAnswer } from './use-answer';

const TYPING_MS = 120;

type Found = Pick<Listing, 'matches' | 'summary'>;

interface Query {
  readonly text: string;
  readonly glob: string;
  readonly matchCase: boolean;
  readonly kind: 'literal' | 'regex' | 'words';
}

async function search(commands: Commands, query: Query): Promise<Found> {
  const { text, glob, matchCase, kind } = query;
  if (kind === 'words') {
    const { files } = await commands.searchWords(text);
    const matches = files.flatMap(({ path, excerpts }) =>
      excerpts.length > 0
        ? excerpts
        : { path, line: 1, column: 1, text: path, span: [0, 0] as const },
    );
    return { matches, summary: `${counted(files.length, 'file')}, the best first` };
  }
  const { matches, counts, total } = await commands.searchText({
    pattern: text,
    glob: glob.trim(),
    literal: kind === 'literal',
    ignoreCase: !matchCase,
  });
  const capped = total > matches.length ? `. The first ${matches.length} are listed` : '';
  return {
    matches,
    summary: `${counted(total, 'line')} in ${counted(counts.length, 'file')}${capped}`,
  };
}

export function SearchPane({ isShown }: { readonly isShown: boolean }): ReactNode {
  const listing = useStore(usePage().navigation, (state) => state.listing);
  const [query, setQuery] = useState<Query>({
    text: '',
    glob: '',
    matchCase: false,
    kind: 'literal',
  });
  if (listing) return <Listed listing={listing} />;
  return (
    <Searching
      query={query}
      isShown={isShown}
      onChange={(fields) => setQuery({ ...query, ...fields })}
    />
  );
}

interface Props {
  readonly query: Query;
  readonly isShown: boolean;
  readonly onChange: (fields: Partial<Query>) => void;
}

function Searching({ query, isShown, onChange }: Props): ReactNode {
  const { commands, navigation } = usePage();
  const side = useStore(navigation, (state) => state.side);
  const tree = useAgent((agent) => agent.tree);
  const field = useRef<HTMLInputElement>(null);
  const ask = useCallback(() => search(commands, query), [commands, query]);
  const { value, error, isStale } = useAnswer(isShown && query.text ? ask : null, TYPING_MS, tree);
  const isBusy = isStale && query.text !== '';

  useEffect(() => {
    if (side.name !== 'search') return;
    field.current?.focus();
    field.current?.select();
    // The search itself says what is wrong, if anything is.
    commands.prepareSearch().catch(() => undefined);
  }, [commands, side]);

  const toggle = (kind: Query['kind']): void =>
    onChange({ kind: query.kind === kind ? 'literal' : kind });
  const byWords = query.kind === 'words';
  return (
    <section className="pane" aria-label="Search" aria-busy={isBusy} onKeyDown={stepThroughPlaces}>
      <header className="pane-header">
        <h2>Search</h2>
        {isBusy && <LoaderCircle className="spinning late" />}
        <span className="spacer" />
        <IconButton
          icon={CaseSensitive}
          label="Match case"
          aria-pressed={query.matchCase}
          disabled={byWords}
          onClick={() => onChange({ matchCase: !query.matchCase })}
        />
        <IconButton
          icon={Regex}
          label="Regular expression"
          aria-pressed={query.kind === 'regex'}
          onClick={() => toggle('regex')}
        />
        <IconButton
          icon={Sparkles}
          label="Rank by words"
          aria-pressed={byWords}
          onClick={() => toggle('words')}
        />
      </header>
      <div className="search-fields">
        <input
          ref={field}
          type="search"
          aria-label="Search for"
          placeholder={byWords ? 'Describe the code' : 'Search'}
          spellCheck={false}
          value={query.text}
          onChange={({ target }) => onChange({ text: target.value })}
        />
        {!byWords && (
          <input
            aria-label="Files to search"
            placeholder="Files, such as src or !*.md"
            spellCheck={false}
            value={query.glob}
            onChange={({ target }) => onChange({ glob: target.value })}
          />
        )}
      </div>
      {query.text === '' ? (
        <Empty icon={Search} title="Search the project">
          Every file that git does not ignore is searched as you type.
        </Empty>
      ) : (
        <Results value={value} error={error} />
      )}
    </section>
  );
}

function Results(props: { readonly value?: Found; readonly error?: string }): ReactNode {
  const { value, error } = props;
  if (error) return <Alert>{error}</Alert>;
  if (value?.matches.length === 0) {
    return (
      <Empty icon={SearchX} title="Nothing found">
        Try other words, or fewer.
      </Empty>
    );
  }
  return (
    value && (
      <div className="place-scroller">
        <p className="hint" role="status">
          {value.summary}
        </p>
        <MatchList matches={value.matches} />
      </div>
    )
  );
}

function Listed({ listing }: { readonly listing: Listing }): ReactNode {
  const { commands, navigation } = usePage();
  const tree = useAgent((agent) => agent.tree);
  const follow = useCallback(async () => {
    const { followMatches } = await import('./follow-matches');
    const read = (hash: Hash): Promise<Bytes> => commands.readContent(hash);
    const matches = await followMatches(
      listing.matches,
      { tree: listing.tree, read },
      { tree, read },
    );
    return { listing, matches };
  }, [commands, listing, tree]);
  const { value: followed } = useAnswer(tree === listing.tree ? null : follow, 0);
  const { matches } = tree !== listing.tree && followed?.listing === listing ? followed : listing;
  const pane = useRef<HTMLElement>(null);
  useEffect(() => pane.current?.querySelector<HTMLElement>('.place')?.focus(), [listing]);
  return (
    <section ref={pane} className="pane" aria-label="References" onKeyDown={stepThroughPlaces}>
      <header className="pane-header">
        <h2 className="clipped">
          <code>{listing.title}</code>
        </h2>
        <span className="spacer" />
        <IconButton
          icon={X}
          label="Close the references"
          onClick={() => navigation.show('search')}
        />
      </header>
      <Results value={{ ...listing, matches }} />
    </section>
  );
}
