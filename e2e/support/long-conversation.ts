import type { Page } from '@playwright/test';
import type { EventBody, SessionEvent } from '../../src/session/events';
import { conversationRecords } from '../../src/session/log';
import { transcriptOf } from '../../src/session/views/transcript';

/** Makes five entries: a request, a remark, two reads as one row, a listing that fails, an answer. */
function turn(number: number): EventBody[] {
  const path = `src/part-${number}.js`;
  const step = (
    text: string,
    name: string,
    outcome: 'done' | 'failed',
    id: string,
  ): EventBody[] => [
    {
      type: 'reply',
      text,
      reasoning: '',
      calls: [{ id, name, arguments: JSON.stringify({ path, why: 'To see what it does' }) }],
      finish: 'complete',
      usage: { input: 1000, cached: 0, output: 20 },
    },
    {
      type: 'decision',
      callId: id,
      tool: name,
      class: 'read',
      targets: [path],
      allowed: true,
      by: 'mode',
    },
    {
      type: 'tool-result',
      callId: id,
      outcome,
      text: `1\texport const part = ${number};`,
      changes: [],
    },
  ];
  const answer = `Answer ${number}. It **exports** one value:\n\n- a number\n- in \`part\`\n\n\`\`\`js\nexport const part = ${number};\n\`\`\``;
  return [
    { type: 'user-message', text: `Request ${number}.`, plan: false, dryRun: false },
    ...step('I will read it.', 'read_file', 'done', `first-${number}`),
    ...step('', 'read_file', 'done', `second-${number}`),
    ...step('', 'list_dir', 'failed', `third-${number}`),
    { type: 'reply', text: answer, reasoning: '', calls: [], finish: 'complete' },
    { type: 'turn-ended', reason: 'done' },
  ];
}

/** Stores the open conversation as one of `turns` turns, to be seen after a reload. Gives its entries' count. */
export async function storeLongConversation(page: Page, turns: number) {
  const bodies = Array.from({ length: turns }, (_, index) => turn(index + 1)).flat();
  const ids = bodies.map(() => crypto.randomUUID());
  const events: SessionEvent[] = bodies.map((body, index) => ({
    ...body,
    id: ids[index],
    parent: ids[index - 1] ?? null,
    time: Date.now(),
  }));

  const database = await page.evaluateHandle(
    () =>
      new Promise<IDBDatabase>((resolve) => {
        const opening = indexedDB.open('sandlark');
        opening.onsuccess = () => resolve(opening.result);
      }),
  );
  const { projectId, conversationId } = await database.evaluate(async (opened) => {
    // It is written a moment after the files are shown.
    for (;;) {
      const request = opened.transaction('records').objectStore('records').get('last-open');
      await new Promise((resolve) => (request.onsuccess = resolve));
      if (request.result && request.result.projectId !== 'none') return request.result;
    }
  });
  const records = conversationRecords({ projectId, id: conversationId }, events);
  await database.evaluate((opened, json) => {
    const transaction = opened.transaction('records', 'readwrite');
    for (const [key, value] of JSON.parse(json)) transaction.objectStore('records').put(value, key);
    return new Promise<void>((resolve) => (transaction.oncomplete = () => resolve()));
  }, JSON.stringify(records));
  return transcriptOf(events, false).length;
}
