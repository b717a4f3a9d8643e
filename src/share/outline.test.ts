import { expect, test } from 'vitest';
import { ended, logOf, message, reply, result } from '../session/log.fixture';
import { outlineOf, stopsOf } from './outline';

const write = { ...result('a'), files: [['a', { kind: 'file', hash: 'h', size: 1, mode: 0o644 }]] };
const verified = { type: 'verification', status: 'verified', notes: [], repair: false };

const sessionOf = (...bodies) => ({
  start: [],
  later: [['b', { kind: 'directory' }]],
  steps: logOf(...bodies).map(({ files = [], ...event }) => ({ event, files })),
});

test('a verdict holds only until the files change again', () => {
  const statusAfter = (...bodies) => outlineOf(sessionOf(...bodies)).verdict.status;
  expect(statusAfter(write, verified, message('Why?'), reply('Because.'))).toBe('verified');
  expect(statusAfter(write, verified, message(), write, ended('stopped'))).toBe('unverified');
  expect(statusAfter(write, { ...verified, status: 'failing', repair: true })).toBe('failing');
});

test('the summary has the main agent’s last words, and keeps later changes apart', () => {
  const session = sessionOf(message(), write, reply('Done.'), { ...reply('Mine.'), agent: 'x' });
  expect(outlineOf(session)).toMatchObject({
    answer: 'Done.',
    changes: [{ path: 'a' }],
    later: [{ path: 'b' }],
  });
});

test('the scrubber stops only where something new shows', () => {
  const denied = { type: 'decision', allowed: false };
  expect(stopsOf(sessionOf(message(), reply('a'), denied, write, ended()))).toEqual([0, 1, 3, 5]);
  expect(stopsOf(sessionOf())).toEqual([0]);
});
