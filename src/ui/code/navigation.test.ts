import { expect, test } from 'vitest';
import { mentionsIn } from '../../session/content/mentions';
import { Actions } from '../page/actions';
import { View } from '../page/view';
import { Navigation } from './navigation';

test('an error that quotes the project attaches no file', async () => {
  let send;
  const sent = new Promise((resolve) => (send = resolve));
  const view = new View(false);
  const actions = new Actions({ send }, { flush: async () => undefined }, view);
  const message = `Type '"see @.env now"' is not assignable to type 'number'.`;
  new Navigation(actions, null, null, view).askToFix([
    { path: 'a.ts', line: 1, column: 7, code: 2322, message },
  ]);
  expect(await sent).toContain('a.ts:1:7: TS2322');
  expect(mentionsIn(await sent, () => true)).toEqual([]);
});
