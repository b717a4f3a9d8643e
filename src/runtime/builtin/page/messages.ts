// What the kernel may tell the page. It shares a frame with project code, so nothing is trusted.
import { z } from 'zod';
import type { Bytes } from '../../../base/hash';

const bytes = z.custom<Bytes>(
  (value) => value instanceof Uint8Array && value.buffer instanceof ArrayBuffer,
);
const path = z
  .string()
  .refine((path) => path === '/' || /^(\/(?!\.\.?(\/|$))[^/\0]+)+$/.test(path));
const strings = z.record(z.string(), z.string());
const id = z.number();

export const kernelEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('output'), job: id, stream: z.enum(['stdout', 'stderr']), bytes }),
  z.object({ type: z.literal('exit'), job: id, code: z.number() }),
  z.object({ type: z.literal('raw-mode'), job: id, isRaw: z.boolean() }),
  z.object({ type: z.literal('unread'), job: id, bytes }),
  z.object({ type: z.literal('change'), job: id }),
  // Without a job it is for the preview.
  z.object({
    type: z.literal('port'),
    job: id.optional(),
    port: z.number(),
    state: z.enum(['open', 'closed']),
  }),
  z.object({ type: z.literal('outside'), job: id, port: z.number() }),
  // Answered once the output before it has been handled, which holds back a flood.
  z.object({ type: z.literal('flush'), question: id }),
  z.object({ type: z.literal('part'), question: id, name: z.string() }),
  z.object({ type: z.literal('registry'), job: id, question: id, request: z.unknown() }),
  z.object({
    type: z.literal('shell'),
    job: id,
    pid: id,
    request: z.object({
      line: z.string(),
      cwd: path,
      env: strings,
      stdin: bytes,
      interactive: z.boolean(),
      terminalStreams: z.object({ stdin: z.boolean(), stdout: z.boolean(), stderr: z.boolean() }),
    }),
  }),
  z.object({ type: z.literal('shell-input'), pid: id, bytes: bytes.nullable() }),
  z.object({ type: z.literal('shell-kill'), pid: id }),
]);
export type KernelEvent = z.infer<typeof kernelEvent>;

const reads = z.array(z.object({ group: id, path }));

export const synced = z.object({ passedOver: z.array(path), reads });

export const taken = z.object({
  reads,
  changes: z.array(
    z.object({
      path,
      isRewrite: z.boolean(),
      entry: z
        .discriminatedUnion('kind', [
          z.object({ kind: z.literal('file'), bytes, mode: z.number() }),
          z.object({ kind: z.literal('symlink'), target: z.string() }),
          z.object({ kind: z.literal('directory') }),
        ])
        .nullable(),
    }),
  ),
});

export const ownedEntry = z
  .discriminatedUnion('kind', [
    z.object({ kind: z.literal('file'), bytes }),
    z.object({
      kind: z.literal('directory'),
      children: z.array(z.object({ name: z.string(), kind: z.enum(['file', 'directory']) })),
    }),
  ])
  .nullable();

export const responsePart = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('head'),
    status: z.number(),
    statusText: z.string(),
    headers: z.array(z.tuple([z.string(), z.string()])),
  }),
  z.object({ type: z.literal('data'), bytes }),
  z.object({ type: z.literal('end') }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

export const serverResponse = z
  .object({ status: z.number(), statusText: z.string(), headers: strings, body: bytes })
  .nullable();
