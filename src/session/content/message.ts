// What a user's message can carry besides its text. A stored format: add to it, never change it.
import { z } from 'zod';

/** A pasted image, already downsized. */
export const imageSchema = z.object({
  mediaType: z.enum(['image/png', 'image/jpeg']),
  /** In base64. */
  data: z.string(),
});

/** What an `@path` or a `/skill` stood for when the message was sent. */
export const attachmentSchema = z.object({
  kind: z.enum(['file', 'skill']),
  /** The path, or the skill's name. */
  name: z.string(),
  text: z.string(),
  /** Set if it was kept from the model. `text` then says why. */
  withheld: z.boolean().optional(),
});

export type PastedImage = Readonly<z.infer<typeof imageSchema>>;
export type Attachment = Readonly<z.infer<typeof attachmentSchema>>;

export interface TurnOptions {
  readonly plan: boolean;
  readonly dryRun: boolean;
}

/** A message as the user wrote it. */
export interface OutgoingMessage {
  readonly text: string;
  readonly options: TurnOptions;
  readonly images: readonly PastedImage[];
}

export interface QueuedMessage {
  readonly id: string;
  readonly message: OutgoingMessage;
  /** Whether it is for the running turn's next step, and not for after the turn. */
  readonly steers?: boolean;
}

/** A message's text as the model gets it: the user's words, then what they name. */
export function withAttachments(message: {
  readonly text: string;
  readonly attachments?: readonly Attachment[];
}): string {
  const blocks = (message.attachments ?? []).map(
    ({ kind, name, text }) => `<${kind} name=${JSON.stringify(name)}>\n${text}\n</${kind}>`,
  );
  return [message.text, ...blocks].join('\n\n');
}
