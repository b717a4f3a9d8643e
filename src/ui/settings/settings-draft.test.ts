import { expect, test } from 'vitest';
import { hostConfigSchema } from '../../settings/settings';
import { memoryStorage } from '../../base/stored.fixture';
import { SettingsStore } from '../../settings/store';
import { draftOf, saveDraft } from './settings-draft';

test('saving Settings keeps what another tab has chosen since, unless it was changed here too', () => {
  const lasting = memoryStorage();
  const openTab = () => new SettingsStore(hostConfigSchema.parse({}), lasting, memoryStorage());
  const [first, second] = [openTab(), openTab()];
  const theirs = { rules: [{ effect: 'deny', path: '.env*' }], profiles: ['no-network'] };
  saveDraft({ ...draftOf(second), ...theirs, memory: true, theme: 'light' }, second);
  saveDraft({ ...draftOf(first), theme: 'dark' }, first);
  expect(openTab().state).toMatchObject({ ...theirs, memory: true, theme: 'dark' });
});
