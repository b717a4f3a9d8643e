import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emlOf, mailtoOf } from './email';

const text = fc.string({ unit: 'grapheme', maxLength: 200 });
const decoded = (base64) => Buffer.from(base64, 'base64').toString();

test('a draft holds its subject and body as they are, and no other field', () => {
  fc.assert(
    fc.property(text, text, (subject, line) => {
      const email = { to: ['a?bcc=b@example.com'], subject, body: `${line}\n&bcc=c` };
      const body = `${line}\r\n&bcc=c`;
      const { searchParams } = new URL(mailtoOf(email));
      expect(Object.fromEntries(searchParams)).toEqual({ subject, body });

      const [head, content] = emlOf(email).split('\r\n\r\n');
      const words = [...head.matchAll(/=\?UTF-8\?B\?(.*)\?=/g)];
      expect(words.map(([, word]) => decoded(word)).join('')).toBe(subject);
      expect(decoded(content)).toBe(body);
      expect(emlOf(email)).not.toMatch(/.{77}/);
    }),
  );
});
