import type { PickedFile } from '../../archive/folder';

export const BUGGY_LINE = '  const share = Math.round(cents / people);';
export const BUGGY_RETURN = '  return Array.from({ length: people }, () => share);';

const SPLIT = `/** Splits a bill in whole cents. The shares must add up to it. */
export function splitBill(cents, people) {
  if (!Number.isInteger(people) || people < 1) {
    throw new RangeError('Someone has to pay');
  }
${BUGGY_LINE}
${BUGGY_RETURN}
}
`;

const TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { splitBill } from '../src/split.js';

test('an even bill gives equal shares', () => {
  assert.deepEqual(splitBill(900, 3), [300, 300, 300]);
});

test('no cent is lost on an uneven bill', () => {
  const total = splitBill(1000, 3).reduce((sum, share) => sum + share);
  assert.equal(total, 1000);
});

test('nobody cannot pay', () => {
  assert.throws(() => splitBill(500, 0), RangeError);
});
`;

const MANIFEST = {
  name: 'split-bill',
  version: '1.0.0',
  type: 'module',
  scripts: { test: 'node --test' },
};

const FILES: Record<string, string> = {
  'README.md': '# split-bill\n\nSplits a bill in whole cents.\n\nStatus: one test fails.\n',
  'package.json': `${JSON.stringify(MANIFEST, null, 2)}\n`,
  'src/split.js': SPLIT,
  'src/split.js.orig': SPLIT.replace('Math.round', 'Math.ceil'),
  'test/split.test.js': TEST,
};

/** The tour's project: one failing test, and one stray file. */
export function sampleFiles(): PickedFile[] {
  return Object.entries(FILES).map(([path, text]) => ({
    path: `split-bill/${path}`,
    file: new Blob([text]),
  }));
}
