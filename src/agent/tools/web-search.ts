import { z } from 'zod';
import { TAVILY_URL, type WebSettings } from '../../settings/web';
import type { Section } from '../pipeline/bounds';
import { hostOf } from '../web/address';
import { keepingSecrets, answerIn, bearer, below, post } from '../web/service';
import { defineTool } from './tool';

const MAX_RESULTS = 8;

const answerSchema = z.object({
  results: z.array(z.object({ title: z.string(), url: z.string(), content: z.string() })),
});

/** Tavily's own limit. */
const MAX_QUERY_LENGTH = 400;

export const webSearch = defineTool({
  name: 'web_search',
  description: 'Search the web.',
  class: 'read',
  isOffered: ({ settings }) => settings.web.searchKey !== '',
  schema: z.object({ query: z.string().trim().min(1).max(MAX_QUERY_LENGTH) }),
  prepare({ query }, { turn }) {
    const { web } = turn.settings();
    return {
      kind: 'outside',
      target: `Search for ${query}`,
      hosts: [hostOf(searchAddress(web))],
      send: async (signal) => ({ text: await keepingSecrets(web, searchWeb(query, web, signal)) }),
    };
  },
});

function searchAddress({ searchUrl }: WebSettings): URL {
  return below(searchUrl || TAVILY_URL, 'search');
}

async function searchWeb(query: string, web: WebSettings, signal: AbortSignal): Promise<Section[]> {
  const service = 'Tavily';
  const body = { query, max_results: MAX_RESULTS };
  const request = { service, url: searchAddress(web), headers: bearer(web.searchKey), body };
  const { results } = answerIn(await post(request, signal), answerSchema, service);
  if (results.length === 0) return [{ lines: ['Nothing was found.'], rest: () => '' }];
  return results.map(({ title, url, content }, index) => ({
    lines: [`${index + 1}. ${title}`, url, ...content.split('\n'), ''],
    rest: () => 'For the whole page, call web_fetch.',
  }));
}
