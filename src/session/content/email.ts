// A message that `send_email` takes, and the two forms in which the page hands it over as a draft.
import { z } from 'zod';
import { toBase64 } from '../../base/bytes';

const MAX_RECIPIENTS = 50;
/** Leaves out all that could end an address, or a header. */
const ADDRESS = /^[^\s\p{Cc}@<>,;:"()]+@[\p{L}\p{N}.-]+$/u;

/** A refinement and not a pattern, which would be sent to the model with each request. */
const addressSchema = z
  .string()
  .trim()
  .refine((address) => ADDRESS.test(address), 'Expected a bare address, such as ann@example.com');

export const emailSchema = z.object({
  to: z.preprocess(
    (to) => (typeof to === 'string' ? to.split(',') : to),
    z.array(addressSchema).min(1).max(MAX_RECIPIENTS),
  ),
  subject: z.string().refine((subject) => !/[\r\n]/.test(subject), 'Expected one line'),
  body: z.string(),
});

export type Email = z.output<typeof emailSchema>;

/** How the result of a call that made only a draft starts. */
export const NOTHING_SENT = 'Nothing was sent';

/** As RFC 6068 has it. */
export function mailtoOf({ to, subject, body }: Email): string {
  const encode = (text: string): string => encodeURIComponent(text.toWellFormed());
  const recipients = to.map((address) => encode(address).replace('%40', '@')).join(',');
  return `mailto:${recipients}?subject=${encode(subject)}&body=${encode(withCrlf(body))}`;
}

/** A `.eml` file, for a message too long for a link. `X-Unsent` has Outlook open it for editing. */
export function emlOf({ to, subject, body }: Email): string {
  // An encoded word holds at most 75 characters, and only whole ones.
  const words = (subject.match(/.{1,9}/gsu) ?? []).map((part) => `=?UTF-8?B?${base64Of(part)}?=`);
  return [
    `To: ${to.join(',\r\n ')}`,
    `Subject: ${words.join('\r\n ')}`,
    'X-Unsent: 1',
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=utf-8',
    'Content-Transfer-Encoding: base64',
    '',
    ...(base64Of(withCrlf(body)).match(/.{1,76}/g) ?? []),
    '',
  ].join('\r\n');
}

function withCrlf(text: string): string {
  return text.replace(/\r\n?|\n/g, '\r\n');
}

function base64Of(text: string): string {
  return toBase64(new TextEncoder().encode(text));
}
