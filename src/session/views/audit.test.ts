import { expect, test } from 'vitest';
import { auditOf, filterAudit, toJsonLines } from './audit';
import { decision, ended, logOf, message, reply, restored, result } from '../log.fixture';

const file = (hash) => ({ kind: 'file', hash, size: 1, mode: 0o644 });
const changes = [
  { path: 'a.js', before: file('aaa'), after: file('bbb') },
  { path: 'link', before: null, after: { kind: 'symlink', target: 'a.js' } },
];

const turn = [
  message(),
  reply('', { a: 'run_command', b: 'no_such_tool', c: 'delete' }),
  decision('a', { class: 'shell', tier: 'heavy', targets: ['make'], by: 'user', scope: 'once' }),
  decision('a', { targets: ['.env'], allowed: false, by: 'rule', detail: 'deny path .env' }),
  result('a', { changes, command: { exitCode: 1 } }),
  result('b', { outcome: 'failed' }),
];

test('an action has its targets, images, tier, verdicts, outcome and time', () => {
  expect(auditOf(logOf(...turn))[0]).toEqual({
    id: 'a',
    time: '1970-01-01T00:00:02.000Z',
    tool: 'run_command',
    class: 'shell',
    tier: 'heavy',
    targets: ['make', '.env'],
    decision: 'denied',
    by: 'rule',
    detail: 'deny path .env',
    earlier: [{ decision: 'allowed', by: 'user', scope: 'once' }],
    outcome: 'done',
    exitCode: 1,
    changes: [
      { path: 'a.js', before: 'aaa', after: 'bbb' },
      { path: 'link', before: null, after: 'symlink:a.js' },
    ],
  });
});

test('calls that never reached the gate, or that a restore undid, are still listed', () => {
  const records = auditOf(logOf(...turn, ended(), restored(null, 'e6')));
  expect(records.map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual([
    'run_command done',
    'no_such_tool failed',
    'delete unfinished',
    'restore done',
  ]);
  expect(records[3].changes).toEqual([{ path: '.', before: 'new-tree', after: 'old-tree' }]);
});

test('a dry run shows changes only if it was applied', () => {
  const settle = (applied) =>
    auditOf(
      logOf({ type: 'proposal', changes }, { type: 'proposal-settled', proposal: 'e0', applied }),
    );
  expect(settle(true)).toMatchObject([{ decision: 'allowed', changes: [{ after: 'bbb' }, {}] }]);
  expect(settle(false)).toMatchObject([
    { decision: 'denied', targets: ['a.js', 'link'], changes: [] },
  ]);
});

test('the filter needs every word, and looks at values, not at field names', () => {
  const ids = (query) => filterAudit(auditOf(logOf(...turn)), query).map(({ id }) => id);
  expect(ids('')).toEqual(['a', 'b', 'c']);
  expect(ids(' HEAVY  bbb ')).toEqual(['a']);
  expect(ids('heavy unfinished')).toEqual([]);
  expect(ids('outcome')).toEqual([]);
});

test('the export has one record a line, whatever a command holds', () => {
  const records = auditOf(
    logOf(reply('', { a: 'run_command' }), decision('a', { targets: ['a\nb'] })),
  );
  expect(
    toJsonLines([...records, ...records])
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([...records, ...records]);
});
