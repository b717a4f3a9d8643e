import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedBytes, runs } from '../../../e2e/support/damage';
import { ruleSchema } from '../../settings/rules';
import { describeCommand } from './classify/describe';
import { rulingsOn } from './rules';
import { classifyCommand } from './tiers';

const lines: string[] = readFileSync(new URL('command-tiers.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((row) => JSON.parse(row).command);

test('a damaged line, or two spliced together, gets a tier and a description', () => {
  const line = fc.noBias(fc.constantFrom(...lines));
  const damaged = line.chain((text) => damagedBytes(Buffer.from(text)).map(String));
  const spliced = fc
    .tuple(line, line, fc.nat(40), fc.nat(40))
    .map(([first, second, end, start]) => first.slice(0, end) + second.slice(start));
  fc.assert(
    fc.property(fc.oneof(damaged, spliced), (text) => {
      expect(classifyCommand(text).tier).toMatch(/^(light|heavy|critical)$/);
      expect(describeCommand(text).commands).toBeInstanceOf(Array);
    }),
    runs(200),
  );
});

const denies = (rule: object, text: string) => {
  const subject = { tool: text, paths: [text], commands: [[text, text]], hosts: [text] };
  const limits = { rules: [ruleSchema.parse({ effect: 'deny', ...rule })], profiles: [] };
  return rulingsOn({ ...subject, class: 'read' }, limits).length > 0;
};
const FIELDS = ['tool', 'path', 'command', 'host'];

test('any pattern can be put to the gate as a rule', () => {
  const unit = fc.constantFrom(...'*?[]{}()!+@|\\/.,^$- a', '**', '[:alpha:]');
  const pattern = fc.string({ unit, minLength: 1, maxLength: 12 }).filter((text) => !!text.trim());
  fc.assert(
    fc.property(fc.constantFrom(...FIELDS), pattern, (field, text) => {
      expect(denies({ [field]: text }, 'a/a.a')).toBeTypeOf('boolean');
    }),
    runs(300),
  );
});

test.each(['tool', 'command', 'host'])(
  'many wildcards in a %s rule do not stall the gate',
  (field) => {
    const rule = { [field]: `${'*a'.repeat(12)}*b` };
    expect(denies(rule, 'a'.repeat(5000))).toBe(false);
    expect(denies(rule, `${'a'.repeat(5000)}b`)).toBe(true);
  },
);
