// What the scripted server needs of a wire format.
import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

/** A scripted reply, with its calls named and its tokens counted. */
export interface Answer {
  text: string;
  reasoning: string;
  calls: { id: string; name: string; json: string; extra?: object }[];
  isCutOff: boolean;
  isMalformed: boolean;
  usage: { input: number; cached: number; output: number; cost?: number };
}

export interface Format {
  keyIn(headers: IncomingHttpHeaders): string;
  /** Why a real provider would reject the request. `accent` names a stricter one. */
  faultIn(body, context: { headers: IncomingHttpHeaders; accent: string }): string | undefined;
  overflow(tokens: number, limit: number): object;
  /** The events up to the last of the content, and those that end the reply. */
  events(answer: Answer, body, accent: string): { content: object[]; ending: object[] };
  results(body): string[];
}

export const pieces = (text: string) => text.match(/[^]{1,24}/gu) ?? [];

export const bearerKey = ({ authorization = '' }) => authorization.replace(/^Bearer /, '');

/** Stands in for a provider's signature: it matches only what it was made from. */
export const sign = (...facts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(facts)).digest('base64');

export const textOf = (content) =>
  typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('');

export function callFault(name: string, json: string) {
  if (!/^[\w-]{1,64}$/.test(name)) return 'an invalid function name';
  try {
    JSON.parse(json);
  } catch {
    return 'tool call arguments must be JSON';
  }
}
