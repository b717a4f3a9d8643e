// BM25 over each file's words and path picks candidates. Only those are parsed, for their symbols.
import { nameOf } from '../../fs/paths';
import { isBuildOutput, isProse, isTest } from '../file-kinds';
import type { Guarded, Selection, Withheld } from '../files';
import { enclosingName, isGenerated, outlineOf } from '../outline/outline';
import { Locator, type Match } from '../places';
import { Slices } from '../../base/slices';
import type { Source } from '../source';
import { Vocabulary, wordsOf, type Term } from './vocabulary';

/** A text's terms in six bytes each. A `Map` a file would not fit a large project in memory. */
class TermCounts {
  readonly length: number;
  private readonly terms: Uint32Array;
  private readonly counts: Uint16Array;

  constructor(counts: ReadonlyMap<Term, number>) {
    this.terms = new Uint32Array(counts.keys()).sort();
    this.counts = new Uint16Array(counts.size);
    this.terms.forEach((term, index) => {
      this.counts[index] = Math.min(counts.get(term) ?? 0, 0xffff);
    });
    this.length = this.counts.reduce((sum, count) => sum + count, 0);
  }

  get(term: Term): number {
    let [low, high] = [0, this.terms.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.terms[middle] ?? Infinity) < term) low = middle + 1;
      else high = middle;
    }
    return this.terms[low] === term ? (this.counts[low] ?? 0) : 0;
  }
}

const CANDIDATES = 30;
const MAX_FILES = 10;
const EXCERPTS_A_FILE = 3;

/** BM25's usual constants: how fast repeats stop counting, and how much length counts against. */
const [SATURATION, LENGTH_WEIGHT] = [1.2, 0.75];
const PATH_WEIGHT = 1.5;
const SYMBOL_WEIGHT = 1.5;
const DEFINING_LINE_WEIGHT = 1.2;
/** For a word that was taken to be a slip for another. */
const CORRECTED_WEIGHT = 0.7;
/** For tests, prose and build output, which repeat the words of the code that they are about. */
const SECONDARY_WEIGHT = 0.6;

const FILLER = new Set(
  `a an and are as at be but by do does for from how in into it its of on or that the their there
   this to we what when where which why with`.split(/\s+/),
);

export interface RankQuery extends Guarded {
  readonly query: string;
}

export interface RankedFiles extends Withheld {
  /** The best first. */
  readonly files: readonly { readonly path: string; readonly excerpts: readonly Match[] }[];
}

interface Document {
  readonly source: Source;
  readonly path: TermCounts;
  readonly body: TermCounts;
  readonly weight: number;
}

/** One word of a query: the terms that stand for it, and what finding one is worth. */
interface Wanted {
  readonly terms: readonly Term[];
  readonly worth: number;
}

type Counts = Pick<ReadonlyMap<Term, number>, 'get'>;

export class Ranking {
  private readonly vocabulary = new Vocabulary();
  private readonly documents = new WeakMap<Source, Document>();

  async rank({ sources, withheld }: Selection, { query }: RankQuery): Promise<RankedFiles> {
    const documents = await this.documentsOf(sources);
    const wanted = this.wantedBy(query, documents);
    const meanLength = documents.reduce((sum, { body }) => sum + body.length, 1) / documents.length;

    const candidates = documents
      .map((document) => ({ document, score: scoreOf(document, wanted, meanLength) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, CANDIDATES);
    for (const candidate of candidates) {
      const { source, weight } = candidate.document;
      candidate.score += weight * SYMBOL_WEIGHT * (await this.bestSymbolOf(source, wanted));
    }
    const files = candidates
      .sort((a, b) => b.score - a.score)
      .slice(0, MAX_FILES)
      .map(({ document: { source } }) => ({
        path: source.path,
        excerpts: this.excerptsOf(source, wanted),
      }));
    return { files, withheld };
  }

  private async documentsOf(sources: readonly Source[]): Promise<Document[]> {
    const documents: Document[] = [];
    const slices = new Slices();
    for (const source of sources) {
      let document = this.documents.get(source);
      if (!document) {
        const { path } = source;
        const isSecondary = isTest(path) || isProse(path) || isBuildOutput(path);
        document = {
          source,
          path: new TermCounts(this.vocabulary.count(path)),
          body: new TermCounts(this.vocabulary.count(bodyOf(source))),
          weight: isSecondary ? SECONDARY_WEIGHT : 1,
        };
        this.documents.set(source, document);
        if (slices.isSpent) await slices.next();
      }
      documents.push(document);
    }
    return documents;
  }

  private wantedBy(query: string, documents: readonly Document[]): Wanted[] {
    const holders = (terms: readonly Term[]): number =>
      documents.filter(({ body, path }) => countOf(terms, body) || countOf(terms, path)).length;
    const rarity = (count: number): number =>
      Math.log(1 + (documents.length - count + 0.5) / (count + 0.5));

    const words = [...new Set(wordsOf(query))];
    const telling = words.filter((word) => !FILLER.has(word));
    return (telling.length > 0 ? telling : words).map((word) => {
      const term = this.vocabulary.find(word);
      const exact = term === undefined ? [] : [term];
      const count = holders(exact);
      if (count > 0) return { terms: exact, worth: rarity(count) };
      const terms = this.vocabulary.near(word);
      return { terms, worth: CORRECTED_WEIGHT * rarity(holders(terms)) };
    });
  }

  /** A name is worth the query's words that it has, times the share of it that they make up. */
  private async bestSymbolOf(source: Source, wanted: readonly Wanted[]): Promise<number> {
    return (await outlineOf(source)).reduce((best, { name }) => {
      const counts = this.vocabulary.count(name);
      const present = presentIn(counts, wanted);
      return Math.max(best, worthOf(present) * Math.min(1, present.length / (counts.size || 1)));
    }, 0);
  }

  /** The lines that hold the most of the query, in the file's order. Definitions win a tie. */
  private excerptsOf(source: Source, wanted: readonly Wanted[]): Match[] {
    const text = bodyOf(source);
    const { definitions = [] } = source;
    const locator = new Locator(source.path, text);
    const definingLines = new Set(definitions.map(({ at }) => text.lastIndexOf('\n', at) + 1));
    return [...text.matchAll(/^.+/gm)]
      .map(({ 0: line, index }) => ({
        offset: index + Math.max(0, line.search(/\S/)),
        score:
          worthOf(presentIn(this.vocabulary.count(line), wanted)) *
          (definingLines.has(index) ? DEFINING_LINE_WEIGHT : 1),
      }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, EXCERPTS_A_FILE)
      .sort((a, b) => a.offset - b.offset)
      .map(({ offset }) => ({
        ...locator.matchAt(offset, 0),
        within: enclosingName(definitions, offset),
      }));
  }
}

/** A generated file is found only by its path. */
function bodyOf({ path, text }: Source): string {
  return !text || /[.-]lock\b/.test(nameOf(path)) || isGenerated(text) ? '' : text;
}

function scoreOf(document: Document, wanted: readonly Wanted[], meanLength: number): number {
  const { body, path, weight } = document;
  const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * body.length) / meanLength);
  let score = 0;
  for (const { terms, worth } of wanted) {
    const count = countOf(terms, body);
    score += (worth * count * (SATURATION + 1)) / (count + damping);
    if (countOf(terms, path) > 0) score += worth * PATH_WEIGHT;
  }
  return score * weight;
}

function countOf(terms: readonly Term[], counts: Counts): number {
  return terms.reduce((sum, term) => sum + (counts.get(term) ?? 0), 0);
}

function presentIn(counts: Counts, wanted: readonly Wanted[]): Wanted[] {
  return wanted.filter(({ terms }) => countOf(terms, counts) > 0);
}

function worthOf(wanted: readonly Wanted[]): number {
  return wanted.reduce((sum, { worth }) => sum + worth, 0);
}
