import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decision, ended, logOf, message, reply, restored, result } from '../log.fixture';
import { transcriptOf, transcriptReader } from './transcript';

const kinds = (log, busy = false) => transcriptOf(log, busy).map((entry) => entry.kind);

test('a call carries its decisions and its result', () => {
  const log = logOf(
    message(),
    reply('Fixing.', { a: 'edit_file' }),
    decision('a'),
    result('a'),
    ended(),
  );
  expect(transcriptOf(log, false)).toMatchObject([
    { kind: 'message' },
    { kind: 'reply' },
    { kind: 'call', decisions: [{ id: 'e2' }], result: { id: 'e3' }, live: false },
  ]);
});

test('a turn that never ended is interrupted, unless it is the last and still runs', () => {
  const log = logOf(message(), reply('', { a: 'delete' }), message(), reply('', { b: 'delete' }));
  expect(transcriptOf(log, true)).toMatchObject([
    { kind: 'message' },
    { kind: 'call', live: false },
    { kind: 'interrupted' },
    { kind: 'message' },
    { kind: 'call', live: true },
  ]);
  expect(kinds(log).at(-1)).toBe('interrupted');
});

test('a run of reads folds across replies, and a failed or questioned read stays out', () => {
  const log = logOf(
    message(),
    reply('', { a: 'read_file', b: 'glob' }),
    result('a'),
    result('b'),
    reply('', { c: 'code_grep', d: 'read_file', e: 'read_file', f: 'list_dir' }),
    result('c'),
    result('d', { outcome: 'failed' }),
    decision('e', { by: 'user' }),
    result('e'),
    result('f'),
    ended(),
  );
  expect(kinds(log)).toEqual(['message', 'explored', 'call', 'call', 'call']);
  expect(transcriptOf(log, false)[1].calls.map(({ call }) => call.id)).toEqual(['a', 'b', 'c']);
});

test('a restore hides the turn that it undid, and a redo shows it again', () => {
  const turn = [message(), reply('Done.'), ended()];
  expect(kinds(logOf(...turn, restored(null, 'e2')))).toEqual(['restored']);
  expect(kinds(logOf(...turn, restored(null, 'e2'), restored('e2', 'e3', 'redo')))).toEqual([
    'message',
    'reply',
    'restored',
  ]);
});

test('only a turn that ends badly leaves a row', () => {
  expect(kinds(logOf(message(), ended('stopped'), message(), ended()))).toEqual([
    'message',
    'ended',
    'message',
  ]);
});

test('a job that wakes the model opens a turn of its own', () => {
  const log = logOf(message(), ended(), { type: 'job-report' }, reply('', { a: 'delete' }));
  expect(transcriptOf(log, true).slice(1)).toMatchObject([{ kind: 'job-report' }, { live: true }]);
  expect(kinds(log).at(-1)).toBe('interrupted');
});

test('a plan is shown once, on its card', () => {
  const log = logOf(message(), reply('1. Look\n'), { type: 'plan', text: '1. Look' }, ended());
  expect(kinds(log)).toEqual(['message', 'plan']);
});

test('a proposal lists what its turn withheld, and knows how a later turn settled it', () => {
  const dryRun = [
    message(),
    reply('', { a: 'read_file', b: 'run_command' }),
    result('a'),
    result('b', { outcome: 'withheld' }),
    { type: 'proposal', changes: [] },
    ended(),
  ];
  const proposal = (...later) =>
    transcriptOf(logOf(...dryRun, ...later), false).find(({ kind }) => kind === 'proposal');
  const settled = (applied) => ({ type: 'proposal-settled', proposal: 'e4', applied });
  expect(proposal()).toMatchObject({ state: 'open', withheld: [{ call: { id: 'b' } }] });
  expect(proposal(message(), ended(), settled(true)).state).toBe('applied');
  expect(proposal(settled(false)).state).toBe('discarded');
});

/** Whole steps, and what may come between them. */
const PARTS: Record<string, (id: string, at: number) => object[]> = {
  read: (id) => [reply('', { [id]: 'read_file' }), decision(id), result(id)],
  edit: (id) => [reply('Fixing.', { [id]: 'edit_file' }), decision(id), result(id)],
  subagent: (id, at) => [
    reply('', { [id]: 'dispatch_subagents' }),
    { type: 'subagent-started', callId: id },
    { ...reply('Looking.', { [`${id}-own`]: 'glob' }), agent: `e${at + 1}` },
    result(`${id}-own`, { agent: `e${at + 1}` }),
    result(id),
  ],
  check: (id) => [
    { type: 'check', call: { id, name: 'run_command' } },
    result(id),
    { type: 'verification', callId: id },
  ],
  lateJob: () => [{ type: 'job-changes', callId: 'first', changes: [{ path: 'late' }] }],
  steering: () => [{ type: 'steering', text: 'Also this.' }],
  plan: () => [reply('A plan.'), { type: 'plan', text: 'A plan.' }, ended(), message()],
  nextTurn: () => [reply('Done.'), ended(), message()],
  restore: () => [ended(), restored('e3', 'e3'), message()],
};

test('a log that is read as it grows gives the transcript of the whole', () => {
  const parts = fc.array(fc.constantFrom(...Object.values(PARTS)), { maxLength: 12 });
  fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 5 }), (chosen, stride) => {
      const bodies = [message(), ...PARTS.read('first', 1)];
      for (const part of chosen) bodies.push(...part(`call-${bodies.length}`, bodies.length));
      const log = logOf(...bodies);
      const read = transcriptReader();
      for (let length = 1; length <= log.length; length += stride) {
        const events = log.slice(0, length);
        expect(read(events, true)).toEqual(transcriptOf(events, true));
      }
      expect(read(log, false)).toEqual(transcriptOf(log, false));
    }),
    { numRuns: 50 },
  );
});

test('a step makes no earlier entry again, and another log takes none of them', () => {
  const steps = ['a', 'b', 'c'].flatMap((id) => PARTS.edit(id, 0));
  const log = logOf(message(), ...steps);
  const read = transcriptReader();
  const [, , call] = read(log.slice(0, 7), true);
  expect(read(log, true)[2]).toBe(call);
  const other = logOf(message('Another.'), ...steps);
  expect(read(other, true)).toEqual(transcriptOf(other, true));
});
