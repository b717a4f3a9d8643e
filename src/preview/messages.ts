// What a previewed page may tell the app. Project code shares its window, so nothing is trusted.
import { z } from 'zod';
import type { Bytes } from '../base/hash';
import { MAX_STORED_LENGTH, MAX_TEXT_LENGTH, MAX_TREE_LINES } from './limits';

/** As in Node's own server. */
const MAX_PATH_LENGTH = 16_384;
const MAX_IMAGE_LENGTH = 5_000_000;

export const text = z.string().transform((all) => all.slice(0, MAX_TEXT_LENGTH).toWellFormed());
export const bytes = z.custom<Bytes>(
  (value) => value instanceof Uint8Array && value.buffer instanceof ArrayBuffer,
);
const path = z
  .string()
  .max(MAX_PATH_LENGTH)
  .regex(/^\/[!-~]*$/);
const port = z.int().min(0).max(65535);
const headers = z.record(z.string(), z.string());

export const inspectorEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('console'), level: z.enum(['log', 'warn', 'error']), text }),
  z.object({ type: z.literal('address'), path }),
  /** What a dev server's overlay says, or `null` once that is gone. */
  z.object({ type: z.literal('build-error'), text: text.nullable() }),
  z.object({ type: z.literal('loaded') }),
]);
export type InspectorEvent = z.infer<typeof inspectorEvent>;

export const treeLines = z.array(text).max(MAX_TREE_LINES + 1);

export const screenshot = z.object({
  mediaType: z.enum(['image/png', 'image/jpeg']),
  data: z.base64().max(MAX_IMAGE_LENGTH),
  /** Of what it shows, in the page's pixels. */
  width: z.int(),
  height: z.int(),
  isCut: z.boolean(),
});
export type Screenshot = z.infer<typeof screenshot>;

export const pickedElement = z.object({ label: text, selector: text }).nullable();
export type PickedElement = NonNullable<z.infer<typeof pickedElement>>;

const destination = z.object({
  port,
  path,
  /** What a form posts. */
  form: z.object({ contentType: z.string(), body: bytes }).optional(),
});
export type Destination = z.infer<typeof destination>;

export const storedItems = z
  .array(z.tuple([z.string(), z.string()]))
  .refine((items) => items.flat().join('').length <= MAX_STORED_LENGTH);
export type StoredItems = z.infer<typeof storedItems>;

const area = z.enum(['local', 'session', 'cookies']);
export type Area = z.infer<typeof area>;

export const loaderMessage = z.discriminatedUnion('type', [
  // The response goes to the message port that comes with it.
  z.object({
    type: z.literal('request'),
    request: z.object({ port, path, method: z.string().regex(/^[\w-]+$/), headers, body: bytes }),
  }),
  z.object({ type: z.literal('navigate'), destination }),
  z.object({ type: z.literal('blocked'), url: text }),
  z.object({ type: z.literal('store'), area, items: storedItems }),
]);
export type LoaderMessage = z.infer<typeof loaderMessage>;

/** What the loader is started with. */
export interface LoaderSetup {
  readonly destination: Destination;
  readonly stored: Readonly<Record<Area, StoredItems>>;
  /** Those outside the project that it may reach. */
  readonly hosts: readonly string[];
  /** The inspector's code. */
  readonly inspector: string;
}
