import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import { TAVILY_URL, type WebSettings } from '../../settings/web';
import { answerIn, bearer, below, post } from './service';

const MAX_RESULTS = 8;

const answerSchema = z.object({
  results: z.array(z.object({ title: z.string(), url: z.string(), content: z.string() })),
});

export function searchAddress({ searchUrl }: WebSettings): URL {
  return below(searchUrl || TAVILY_URL, 'search');
}

export async function searchWeb(
  query: string,
  web: WebSettings,
  signal: AbortSignal,
): Promise<Section[]> {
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
