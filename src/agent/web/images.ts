// Each provider's request for one image, and where its answer keeps that image.
import { z } from 'zod';
import type { Bytes } from '../../base/hash';
import { IMAGE_PROVIDERS, type WebSettings } from '../../settings/web';
import { isPrivate, webAddress } from './address';
import type { Limits, Reply } from './http';
import type { Visitor } from './permission';
import { answerIn, bearer, below, post, type ServiceRequest } from './service';
import { visit } from './visit';

const LIMITS: Limits = { bytes: 32 * 2 ** 20, seconds: 180 };

export type ImageFormat = 'png' | 'jpeg' | 'webp';

export interface Order {
  readonly prompt: string;
  readonly shape: 'square' | 'landscape' | 'portrait';
  readonly format: ImageFormat;
}

interface Provider {
  readonly path: (model: string) => string;
  readonly headers: (key: string) => Record<string, string>;
  readonly body: (order: Order, model: string) => object;
  /** The image as a URL, which is most often a `data:` one. */
  readonly imageIn: (reply: Reply) => string;
}

/** The models that have sizes of their own. */
const LONG_SIDES = new Map([
  ['dall-e-2', 1024],
  ['dall-e-3', 1792],
]);

const openaiSchema = z.object({
  data: z.tuple([z.union([z.object({ b64_json: z.string() }), z.object({ url: z.string() })])]),
});

const partSchema = z.object({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  inlineData: z.object({ data: z.string() }).optional(),
});
const candidateSchema = z.object({
  content: z.object({ parts: z.array(partSchema).optional() }).optional(),
  finishReason: z.string().optional(),
});
const googleSchema = z.object({
  candidates: z.array(candidateSchema).optional(),
  promptFeedback: z.object({ blockReason: z.string().optional() }).optional(),
});

const falSchema = z.object({
  images: z.tuple([z.object({ url: z.string() })]),
  has_nsfw_concepts: z.array(z.boolean()).nullish(),
});

const PROVIDERS: Record<WebSettings['imageProvider'], Provider> = {
  openai: {
    path: () => 'images/generations',
    headers: bearer,
    body({ prompt, shape, format }, model) {
      const long = LONG_SIDES.get(model) ?? 1536;
      const size = { square: '1024x1024', landscape: `${long}x1024`, portrait: `1024x${long}` };
      // DALL·E makes only PNG, and by default puts it at an address that a page may not read.
      const output = LONG_SIDES.has(model)
        ? { response_format: 'b64_json' }
        : { output_format: format };
      return { model, prompt, size: size[shape], ...output };
    },
    imageIn(reply) {
      const [image] = answerIn(reply, openaiSchema, 'OpenAI').data;
      return 'url' in image ? image.url : `data:;base64,${image.b64_json}`;
    },
  },
  google: {
    path: (model) => `models/${model.replace(/^models\//, '')}:generateContent`,
    headers: (key) => ({ 'x-goog-api-key': key }),
    body: ({ prompt, shape }) => ({
      contents: [{ parts: [{ text: prompt }] }],
      generationConfig: {
        responseModalities: ['TEXT', 'IMAGE'],
        imageConfig: { aspectRatio: { square: '1:1', landscape: '3:2', portrait: '2:3' }[shape] },
      },
    }),
    imageIn(reply) {
      const { candidates: [first] = [], promptFeedback } = answerIn(reply, googleSchema, 'Google');
      const parts = first?.content?.parts?.filter(({ thought }) => !thought) ?? [];
      const image = parts.find(({ inlineData }) => inlineData)?.inlineData;
      if (image) return `data:;base64,${image.data}`;
      const reason = promptFeedback?.blockReason ?? first?.finishReason ?? 'no reason given';
      const words = parts.map(({ text }) => text ?? '').join('');
      throw new Error(`Google made no image (${reason}). ${words}`.trim());
    },
  },
  fal: {
    path: (model) => model,
    headers: (key) => ({ authorization: `Key ${key}` }),
    body: ({ prompt, shape, format }) => ({
      prompt,
      image_size: { square: 'square_hd', landscape: 'landscape_4_3', portrait: 'portrait_4_3' }[
        shape
      ],
      output_format: format === 'jpeg' ? 'jpeg' : 'png',
      // The image comes in the answer, and is not put on a public address.
      sync_mode: true,
    }),
    imageIn(reply) {
      const { images, has_nsfw_concepts: flags } = answerIn(reply, falSchema, 'Fal');
      if (flags?.[0]) throw new Error("Fal's safety checker withheld the image.");
      return images[0].url;
    },
  },
};

export function imageRequest(order: Order, web: WebSettings): ServiceRequest {
  const [preset, provider] = [IMAGE_PROVIDERS[web.imageProvider], PROVIDERS[web.imageProvider]];
  const model = web.imageModel || preset.model;
  return {
    service: preset.name,
    url: below(web.imageUrl || preset.url, provider.path(model)),
    headers: provider.headers(web.imageKey),
    body: provider.body(order, model),
  };
}

export async function generate(
  request: ServiceRequest,
  visitor: Visitor,
): Promise<{ bytes: Bytes; format: ImageFormat }> {
  const reply = await post(request, visitor.signal, LIMITS);
  const address = PROVIDERS[visitor.web.imageProvider].imageIn(reply);
  const bytes = address.startsWith('data:')
    ? new Uint8Array(await (await fetch(address)).arrayBuffer())
    : await download(webAddress(address), request.url, visitor);
  const format = formatOf(bytes);
  if (!format) throw new Error(`What ${request.service} sent is not a PNG, JPEG or WebP image.`);
  return { bytes, format };
}

async function download(url: URL, provider: URL, visitor: Visitor): Promise<Bytes> {
  if (isPrivate(url) && url.origin !== provider.origin) {
    throw new Error(`The image is at ${url.host}, a private address, so it was not fetched.`);
  }
  await visitor.admit(url);
  const reply = await visit({ url, headers: { accept: 'image/*' }, limits: LIMITS }, visitor);
  if (reply.ok && !reply.isCut) return reply.body;
  throw new Error(`The image was made, but could not be fetched from ${url.href}`);
}

function formatOf(bytes: Bytes): ImageFormat | null {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  if (start.startsWith('\x89PNG')) return 'png';
  if (start.startsWith('\xff\xd8\xff')) return 'jpeg';
  return /^RIFF.{4}WEBP/s.test(start) ? 'webp' : null;
}
