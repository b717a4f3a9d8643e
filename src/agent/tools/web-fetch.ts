import { z } from 'zod';
import { hostOf, isPrivate, webAddress } from '../web/address';
import { threadAt } from '../web/github';
import { readPage } from '../web/page';
import { madeUpTerms, privateTerms } from '../web/permission';
import { isGiven } from '../web/provenance';
import { keepingSecrets } from '../web/service';
import { defineTool } from './tool';

export const webFetch = defineTool({
  name: 'web_fetch',
  description: 'Read a web page, or a GitHub issue or PR.',
  class: 'read',
  // One answer about a host then covers the fetches that follow it in the same reply.
  keepsOrder: true,
  schema: z.object({ url: z.string(), offset: z.number().min(0).transform(Math.floor).default(0) }),
  async prepare({ url: written, offset }, call) {
    const { web } = call.turn.settings();
    const url = webAddress(written);
    const mayNeedReader = web.readerUrl && !isPrivate(url) && !threadAt(url);
    const fallback = mayNeedReader ? `\nor else through ${new URL(web.readerUrl).host}` : '';
    const isFree = !isPrivate(url) && (await isGiven(url, call));
    return {
      kind: 'outside',
      target: `GET ${url.href}${fallback}`,
      hosts: [hostOf(url)],
      ...(!isFree && (isPrivate(url) ? privateTerms(url) : madeUpTerms(url))),
      send: async (signal, admit) => ({
        text: await keepingSecrets(web, readPage(url, offset, { web, signal, admit })),
      }),
    };
  },
});
