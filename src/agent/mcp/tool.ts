import { isAlike } from '../../base/alike';
import { fromBase64 } from '../../base/bytes';
import { messageOf } from '../../base/errors';
import { jsonIn } from '../../base/parsing';
import { downsize } from '../../session/content/images';
import type { PastedImage } from '../../session/content/message';
import type { Level } from '../../settings/custom-tools';
import { addressOf } from '../../settings/mcp';
import { argumentsFor, isOpenEnded, offeredSchema, refuseUnknown } from '../tools/schema';
import type { Tool, Reply } from '../tools/tool';
import type { ServerTool, CallToolResult } from './connection';
import type { Link } from './link';

/** Each costs the model up to 1,600 tokens. */
const MAX_IMAGES = 6;

type Content = CallToolResult['content'][number];

/** Every request pays for a description, and some providers refuse a longer one. */
const MAX_DESCRIPTION_LENGTH = 1024;

export interface Offer {
  readonly server: string;
  readonly link: Link;
  readonly listed: ServerTool;
  /** Only ever the user's. What a server hints about its tools is not read. */
  readonly level?: Level;
}

export function mcpTool(name: string, { server, link, listed, level }: Offer): Tool {
  const description = listed.description ?? listed.title ?? listed.name;
  const parameters = offeredSchema(listed.inputSchema);
  return {
    name,
    description: description.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed(),
    parameters,
    class: level ?? 'custom',
    keepsOrder: true,
    scope: 'session',
    isCurrent({ mcpServers = {} }) {
      const now = new Map(Object.entries(mcpServers)).get(server);
      if (!now || now.disabled || addressOf(now) !== addressOf(link.server)) return false;
      return new Map(Object.entries(now.levels ?? {})).get(listed.name) === level;
    },
    prepare(_, { json }) {
      const input = argumentsFor(listed.inputSchema, json);
      if (!isOpenEnded(listed.inputSchema)) refuseUnknown(name, parameters, input);
      return Promise.resolve({
        kind: 'outside',
        target: `${listed.name} on ${server}`,
        hosts: link.server.type === 'stdio' ? [] : [new URL(link.server.url).hostname],
        payload: JSON.stringify(input, null, 2),
        send: (signal, _admit, place) =>
          link.call(listed, input, signal, place).then(replyOf, (cause: unknown) => {
            throw new Error(`The MCP server ${server} failed. ${messageOf(cause)}`, { cause });
          }),
      });
    },
  };
}

async function replyOf({ content, structuredContent, isError }: CallToolResult): Promise<Reply> {
  const texts: string[] = [];
  const images: PastedImage[] = [];
  for (const part of content) {
    const image = images.length < MAX_IMAGES ? await imageIn(part) : null;
    if (image) images.push(image);
    texts.push(image ? `[Image ${images.length}]` : textOf(part));
  }
  // Servers are told to repeat a structured result as text.
  const isSaid = (text: string): boolean => isAlike(jsonIn(text), structuredContent);
  if (structuredContent !== undefined && !texts.some(isSaid)) {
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
