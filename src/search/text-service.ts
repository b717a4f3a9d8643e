import fuzzysort from 'fuzzysort';
import { nameOf } from '../fs/paths';
import type { Snapshot } from '../fs/snapshot';
import { walk, type Tree } from '../fs/tree';
import { FileIndex, type FileQuery, type FoundFiles, type Guarded, type Selection } from './files';
import { candidates, type CandidateQuery, type Candidates } from './grep/candidates';
import { grep, type GrepQuery, type GrepResult } from './grep/grep';
import { compile } from './grep/pattern';
import { firstSyntaxError, type SyntaxProblem } from './outline/syntax-errors';
import { Ranking, type RankedFiles, type RankQuery } from './ranking/ranking';
import { findSymbols, suggestSymbols } from './symbols';
import type { FoundSymbols, SymbolQuery, SymbolSuggestions } from './symbols';
import { findIdentifiers, quote } from './usages';
import type { FoundIdentifiers, IdentifierQuery, Occurrence, Usage } from './usages';

const MAX_PATHS = 8;

const MAX_SUGGESTED_FILES = 50;

/** All that can be answered from a project's text, with small parsers at most. */
export class TextService {
  private readonly index = new FileIndex();
  private readonly ranking = new Ranking();

  catchUp(snapshot: Snapshot): Promise<void> {
    return this.index.catchUp(snapshot);
  }

  async findFiles(snapshot: Snapshot, query: FileQuery): Promise<FoundFiles> {
    const { sources, withheld } = await this.index.select(snapshot, query);
    return { files: sources.map(({ path, entry }) => [path, entry]), withheld };
  }

  /** The paths that best match what has been typed. */
  async suggestFiles(snapshot: Snapshot, typed: string): Promise<string[]> {
    const { sources } = await this.index.select(snapshot, { path: '', guarded: [] });
    if (!typed) return sources.slice(0, MAX_SUGGESTED_FILES).map(({ path }) => path);
    return fuzzysort
      .go(typed, sources, {
        keys: [({ path }) => nameOf(path), 'path'],
        limit: MAX_SUGGESTED_FILES,
        threshold: 0,
      })
      .map(({ obj }) => obj.path);
  }

  matchPaths({ tree }: Snapshot, typed: string): Promise<string[]> {
    return Promise.resolve(matchPaths(tree, typed));
  }

  async grep(snapshot: Snapshot, query: GrepQuery): Promise<GrepResult> {
    const pattern = await compile(query);
    return grep(await this.index.read(snapshot, query), pattern, query);
  }

  candidates(snapshot: Snapshot, query: CandidateQuery): Promise<Candidates> {
    return candidates(this.index, snapshot, query);
  }

  async rank(snapshot: Snapshot, query: RankQuery): Promise<RankedFiles> {
    return this.ranking.rank(await this.everything(snapshot, query), query);
  }

  async symbols(snapshot: Snapshot, query: SymbolQuery): Promise<FoundSymbols> {
    return findSymbols(await this.everything(snapshot, query), query);
  }

  async suggestSymbols(
    snapshot: Snapshot,
    { typed, path }: { readonly typed: string; readonly path: string },
  ): Promise<SymbolSuggestions> {
    const { sources } = await this.index.read(snapshot, { path, guarded: [] });
    return suggestSymbols(sources, typed);
  }

  async identifiers(snapshot: Snapshot, query: IdentifierQuery): Promise<FoundIdentifiers> {
    return findIdentifiers(await this.everything(snapshot, query), query);
  }

  quote(snapshot: Snapshot, occurrences: readonly Occurrence[]): Promise<Usage[]> {
    return quote(this.index, snapshot, occurrences);
  }

  async syntaxError(snapshot: Snapshot, path: string): Promise<SyntaxProblem | null> {
    const text = (await this.index.open(snapshot, path))?.text;
    return text ? firstSyntaxError(path, text) : null;
  }

  private everything(snapshot: Snapshot, { guarded }: Guarded): Promise<Selection> {
    return this.index.read(snapshot, { path: '', guarded });
  }
}

/** Every keystroke asks about the same tree. */
const listings = new WeakMap<Tree, string[]>();

/**
 * The files and folders that `typed` may mean, git-ignored ones too. A folder ends in a slash. With
 * nothing typed, they are the nearest to the root.
 */
function matchPaths(tree: Tree, typed: string): string[] {
  const paths =
    listings.get(tree) ??
    [...walk(tree)].map(([path, { kind }]) => (kind === 'directory' ? `${path}/` : path));
  listings.set(tree, paths);
  const depthOf = (path: string): number => path.split('/').length;
  const found = typed
    ? fuzzysort.go(typed, paths, { limit: MAX_PATHS, threshold: 0 }).map(({ target }) => target)
    : paths.filter((path) => depthOf(path) <= 2).sort((a, b) => depthOf(a) - depthOf(b));
  return found.slice(0, MAX_PATHS);
}
