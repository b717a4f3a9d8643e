import { z } from 'zod';
import { Draft } from '../../fs/draft';
import { lookup } from '../../fs/tree';
import { hostOf } from '../web/address';
import { generate, imageRequest, type ImageFormat } from '../web/images';
import { keepingSecrets, shown } from '../web/service';
import { defineTool } from './tool';

const FORMATS = new Map<string, ImageFormat>([
  ['png', 'png'],
  ['jpg', 'jpeg'],
  ['jpeg', 'jpeg'],
  ['webp', 'webp'],
]);

export const generateImage = defineTool({
  name: 'generate_image',
  description: 'Generate an image, and save it as a .png, .jpg or .webp file.',
  class: 'custom',
  isOffered: ({ settings }) => settings.web.imageKey !== '',
  schema: z.object({
    prompt: z.string().trim().min(1),
    path: z.string(),
    shape: z.enum(['square', 'landscape', 'portrait']).default('square'),
  }),
  prepare({ path: written, prompt, shape }, { resolve, snapshot, turn }) {
    const { web } = turn.settings();
    const path = resolve(written);
    const format = FORMATS.get(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '');
    if (!format) throw new Error('path must end in .png, .jpg or .webp.');
    const draft = new Draft(snapshot);
    // A path that cannot be written fails now, before an image is paid for.
    draft.writeFile(path, new Uint8Array());

    const request = imageRequest({ prompt, shape, format }, web);
    return {
      kind: 'outside',
      target: `POST ${request.url.host}${request.url.pathname} → ${path}`,
      hosts: [hostOf(request.url)],
      payload: shown(request.body),
      async send(signal, admit) {
        const image = await keepingSecrets(web, generate(request, { web, signal, admit }));
        draft.writeFile(path, image.bytes);
        const warnings =
          image.format === format
            ? []
            : [
                `${request.service} sent ${image.format.toUpperCase()} data, whatever the file's name.`,
              ];
        const done = `${lookup(snapshot.tree, path) ? 'Replaced' : 'Created'} ${path}.`;
        return {
          kind: 'change',
          class: 'write',
          target: path,
          changeSet: draft.changeSet(),
          summary: [done, ...warnings].join(' '),
          warnings,
        };
      },
    };
  },
});
