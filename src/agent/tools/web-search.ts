import { z } from 'zod';
import { hostOf } from '../web/address';
import { searchAddress, searchWeb } from '../web/search';
import { keepingSecrets } from '../web/service';
import { defineTool } from './tool';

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
