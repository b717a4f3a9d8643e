import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { filesIn, localSearch, publishedFolder, workspaceOf } from '../search.fixture';
import { wordsOf } from './vocabulary';

const PACKAGES = { axios: 'axios@1.7.9', eslint: 'eslint@9.17.0', undici: 'undici@7.2.0' };

/** The questions are model-labelled: each names the file of a package's `lib` that answers it. */
async function scoreOn(name: string) {
  const questions = readFileSync(new URL(name, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const ranks: number[] = [];
  const missed: string[] = [];
  for (const source of new Set(questions.map((question) => question.in))) {
    const workspace = await workspaceOf(filesIn(`${publishedFolder(PACKAGES[source])}/lib`));
    const search = localSearch();
    for (const { query, file } of questions.filter((question) => question.in === source)) {
      const { files } = await search.rank(workspace, { query, guarded: [] });
      const rank = files.slice(0, 5).findIndex(({ path }) => path === file) + 1;
      if (rank) ranks.push(rank);
      else missed.push(query);
    }
  }
  const first = ranks.filter((rank) => rank === 1).length;
  const summary = `Top five: ${ranks.length}. First: ${first}. Missed: ${missed.join('; ')}`;
  return { asked: questions.length, share: ranks.length / questions.length, summary };
}

// Tune on the first set only: the second says something only while nothing is fitted to it.
test.for([
  ['questions.jsonl', 40],
  ['held-out.jsonl', 20],
])(
  'puts the right file in the top five for 85 in 100 of %s @extended',
  { timeout: 120_000 },
  async ([name, count], { annotate }) => {
    const { asked, share, summary } = await scoreOn(name);
    await annotate(summary);
    expect(asked).toBe(count);
    expect(share, summary).toBeGreaterThanOrEqual(0.85);
  },
);

test('splits names however they are cased', () => {
  expect(wordsOf('parseHTTPHeader MAX_retry-count listURLs').join(' ')).toBe(
    'parse http header max retry count list urls',
  );
});

test.each(['invoice total', 'invoice_totals', 'InvoiceTotal', 'invocie', 'invoce', 'billing'])(
  'finds the code, ahead of its test, by "%s"',
  async (query) => {
    const workspace = await workspaceOf({
      'billing/sum.js': 'const a = 1;\nfunction invoiceTotal() {}',
      'billing/sum.test.js': 'invoiceTotal()',
      'other.js': 'nothing()',
    });
    const { files } = await localSearch().rank(workspace, { query, guarded: [] });
    expect(files.map(({ path }) => path)).toEqual(['billing/sum.js', 'billing/sum.test.js']);
  },
);
