import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../../e2e/support/seed';
import { commandIn, mentionsIn } from '../../session/content/mentions';
import { mentionOfElement, requestToFix } from './wording';

const words = fc.string({
  unit: fc.constantFrom('@', '.env', ' ', '\n', '(', '"', '`', '```', '/'),
});

test("a page's words attach no file, run no command and stay within their quotation", () => {
  fc.assert(
    fc.property(words, words, (first, second) => {
      const address = { port: 3000, path: '/(@.env' };
      const mention = mentionOfElement({ label: first, selector: second }, address);
      const request = requestToFix([first, second], address);
      for (const text of [mention, request]) {
        expect(mentionsIn(text, () => true)).toEqual([]);
        expect(commandIn(text)).toBeNull();
      }
      expect(mention).toMatch(/^`[^`\n]+`$/);
      expect(request.split(request.split('\n').at(-1))).toHaveLength(3);
    }),
  );
});
