import { isScript } from '../../search/file-kinds';
import { mounted, type Mounted, type Search } from '../../search/search';
import type { CodeCommands } from '../../protocol/code';
import type { OpenProject } from '../projects/open-project';

/** More rows than a person would scroll through. */
const MAX_ROWS = 2000;

const UNGUARDED = { guarded: [] };

export function codeCommands(open: () => OpenProject): CodeCommands {
  let searching = new AbortController();

  function ask<Answer>(
    question: (search: Search, project: Mounted) => Promise<Answer>,
  ): Promise<Answer> {
    const { app, project, sandbox } = open();
    return question(app.search, mounted(project.main, sandbox));
  }

  function nextSearch(): AbortSignal {
    searching.abort();
    searching = new AbortController();
    return searching.signal;
  }

  return {
    prepareSearch: () => ask((search, project) => search.catchUp(project, undefined)),
    searchText: (query) =>
      ask((search, project) => {
        const whole = { ...query, ...UNGUARDED, path: '', limit: MAX_ROWS, namedUpTo: 0 };
        return search.grep(project, whole, nextSearch());
      }),
    searchWords: (query) =>
      ask((search, project) => search.rank(project, { query, ...UNGUARDED }, nextSearch())),
    suggestFiles: (typed) => ask((search, project) => search.suggestFiles(project, typed)),
    matchPaths: (typed) => ask((search, project) => search.matchPaths(project, typed)),
    suggestSymbols: (typed, path) =>
      ask((search, project) => search.suggestSymbols(project, { typed, path })),

    definitionsOf: (word) =>
      ask(async (search, project) => {
        if (isScript(word.path)) {
          const declared = await search.types.declarationAt(project, word);
          return declared ? [{ ...declared, text: declared.title, span: [0, 0] }] : [];
        }
        const { symbols, isExact } = await search.symbols(project, { ...word, ...UNGUARDED });
        return isExact ? symbols.filter(({ path }) => !isScript(path)) : [];
      }),
    readDependency: (path) => ask(({ types }, project) => types.dependencyText(project, path)),
    usagesOf: (word) =>
      ask(async (search, project) => {
        const exact = isScript(word.path) && (await search.types.referencesAt(project, word));
        const byName = { name: word.name, skipScripts: false, ...UNGUARDED };
        const { occurrences } = exact || (await search.identifiers(project, byName));
        const usages = await search.quote(project, occurrences.slice(0, MAX_ROWS));
        return { usages, total: occurrences.length, isExact: Boolean(exact) };
      }),
    checkProject: () =>
      ask(({ types }, project) => types.check(project, { path: '', ...UNGUARDED })),

    checkText: (typed) =>
      ask(({ types }, project) => types.checkFile(project, { ...typed, ...UNGUARDED })),
    hover: (cursor) => ask(({ types }, project) => types.hover(project, cursor)),
    completions: (cursor) => ask(({ types }, project) => types.completions(project, cursor)),
    explainCompletion: (cursor, name) =>
      ask(({ types }, project) => types.explainCompletion(project, { ...cursor, name })),
  };
}
