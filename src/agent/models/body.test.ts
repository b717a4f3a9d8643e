import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { plainModel } from './connect';
import type { Message, Model } from './model';
import { FORMATS, requestOf, settingsFor } from './models.fixture';

/** Two of these fill a block. */
const OUTPUT = 'é"\n'.repeat(8000);
const IMAGE = { mediaType: 'image/png', data: 'AAAA' } as const;

const step = (id: string, more = {}): Message[] => [
  { role: 'assistant', text: id, calls: [{ id, name: 'read_file', arguments: '{}' }] },
  { role: 'tool', callId: id, text: OUTPUT, ...more },
];

const CHANGES: ((history: Message[], id: string) => Message[])[] = [
  (history, id) => [...history, ...step(id)],
  (history, id) => [...history, ...step(`${id}a`), ...step(`${id}b`, { images: [IMAGE] })],
  (history, id) => [...history, { role: 'user', text: id }],
  (history) => history.slice(0, Math.max(1, history.length - 2)),
  (history, id) => history.map((each, at) => (at === 2 ? { ...each, text: id } : each)),
];

/** Gives what a model sends. Each request is refused, which is all that it takes to see it. */
function watchBodies() {
  let body: string | Blob;
  vi.stubGlobal('fetch', async (_url, init) => {
    body = init.body;
    return new Response('', { status: 401 });
  });
  onTestFinished(() => void vi.unstubAllGlobals());
  return async (model: Model, messages: Message[], system = 'Be brief.') => {
    await expect(model(requestOf({ messages, system }))).rejects.toThrow();
    return body;
  };
}

const modelOf = (format) => plainModel(settingsFor({ baseUrl: 'http://127.0.0.1/v1' }, { format }));
const textOf = (body: string | Blob) => new Response(body).text();

test.each(FORMATS)('%s: a request reads the same whatever was sent before it', async (format) => {
  const sent = watchBodies();
  const turns = fc.array(fc.tuple(fc.constantFrom(...CHANGES), fc.nat(5)), { minLength: 6 });
  const property = fc.asyncProperty(turns, async (chosen) => {
    const model = await modelOf(format);
    let history: Message[] = [{ role: 'user', text: 'Hello' }];
    let text = '';
    for (const [index, [change, roll]] of chosen.entries()) {
      history = change(history, `call${index}`);
      const system = roll === 0 ? 'Plan.' : undefined;
      text = await textOf(await sent(model, history, system));
      expect(text === (await textOf(await sent(await modelOf(format), history, system)))).toBe(
        true,
      );
    }
    expect(JSON.parse(text).model).toBe('scripted');
  });
  await fc.assert(property, { numRuns: 8 });
});

test('a step does not write again what earlier steps sent', async () => {
  const sent = watchBodies();
  const model = await modelOf('chat');
  const history: Message[] = [
    { role: 'user', text: 'Hello' },
    ...['a', 'b', 'c'].flatMap((id) => step(id)),
  ];
  await sent(model, history);
  const stringify = vi.spyOn(JSON, 'stringify');
  onTestFinished(() => stringify.mockRestore());
  const body = await sent(model, [...history, ...step('d', { text: 'Short.' })]);
  const written = stringify.mock.results.map(({ value }) => value).join('');
  expect(written.match(/(?<="tool_call_id":")\w/g)).toEqual(['c', 'd']);
  expect((await textOf(body)).match(/(?<="tool_call_id":")\w/g)).toEqual(['a', 'b', 'c', 'd']);
});
