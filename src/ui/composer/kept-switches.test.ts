import { expect, test } from 'vitest';
import { View } from '../page/view';
import { keepSwitches } from './kept-switches';

test('Plan mode and the dry run stay as they were left, through any number of reloads', () => {
  const items = new Map();
  function load(isInAddress = false) {
    const view = new View(isInAddress);
    keepSwitches(view, { getItem: (key) => items.get(key), setItem: items.set.bind(items) });
    return view;
  }
  expect(load().state).toMatchObject({ plan: false, dryRun: false });
  load().update({ plan: true, dryRun: true });
  load();
  expect(load().state).toMatchObject({ plan: true, dryRun: true });
  load().update({ dryRun: false });
  expect(load().state).toMatchObject({ plan: true, dryRun: false });
  expect(load(true).state).toMatchObject({ plan: true, dryRun: true });
});
