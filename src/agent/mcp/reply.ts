import { fromBase64 } from '../../base/bytes';
import { downsize } from '../../session/content/images';
import type { PastedImage } from '../../session/content/message';
import type { Reply } from '../tools/tool';
import type { CallToolResult } from './connection';

/** Each costs the model up to 1,600 tokens. */
const MAX_IMAGES = 6;

type Content = CallToolResult['content'][number];

export async function replyOf({
  content,
  structuredContent,
  isError,
}: CallToolResult): Promise<Reply> {
  const texts: string[] = [];
  const images: PastedImage[] = [];
  for (const part of content) {
    const image = images.length < MAX_IMAGES ? await imageIn(part) : null;
    if (image) images.push(image);
    texts.push(image ? `[Image ${images.length}]` : textOf(part));
  }
  // Servers are told to repeat a structured result as text.
  if (structuredContent !== undefined && !texts.some((text) => says(text, structuredContent))) {
    texts.push(JSON.stringify(structuredContent));
  }
  return { text: texts.join('\n').trim() || '(no output)', images, isError };
}

/** Drawn anew, since a provider refuses the whole conversation over one image that it cannot read. */
async function imageIn(part: Content): Promise<PastedImage | null> {
  if (part.type !== 'image') return null;
  try {
    const bytes = fromBase64(part.data);
    return await downsize({ path: 'image', file: new File([bytes], '', { type: part.mimeType }) });
  } catch {
    return null;
  }
}

function textOf(part: Content): string {
  switch (part.type) {
    case 'text':
      return part.text;
    case 'image':
      return `[An image (${part.mimeType}) was left out: it is unreadable, or past the first ${MAX_IMAGES}.]`;
    case 'audio':
      return `[Audio (${part.mimeType}) was left out.]`;
    case 'resource_link':
      return `[${part.name}](${part.uri}) ${part.description ?? ''}`.trim();
    case 'resource': {
      const { resource } = part;
      return 'text' in resource
        ? `${resource.uri}:\n${resource.text}`
        : `[The binary resource ${resource.uri} was left out.]`;
    }
  }
}

function says(text: string, value: unknown): boolean {
  try {
    return JSON.stringify(JSON.parse(text)) === JSON.stringify(value);
  } catch {
    return false;
  }
}
