import { run } from '../support/app';
import { browse, expect, test } from './support';

const PAGE = `<!doctype html><title>Actions</title>
  <style>
    .tip, .narrow { display: none }
    @media (min-width: 1px) { nav:hover .tip { display: block } }
    @media (max-width: 400px) { .narrow { display: block } }
  </style>
  <nav onmouseenter="console.debug('entered')"><a href="#">Menu</a><p class="tip">Unfolded</p></nav>
  <p class="narrow">On a phone</p>
  <input id="age" type="number" aria-label="Age">
  <input id="stuck" aria-label="Stuck" oninput="setTimeout(() => (this.value = 'old'))">
  <input id="card" aria-label="Card" oninput="this.value = this.value.replace(/(..)(?=.)/g, '$1-')">
  <script>console.table([{ a: 1 }, { a: 2, b: 'x' }])</script>`;

const SERVER = `setTimeout(() => require('http').createServer((_, response) => {
  response.setHeader('content-type', 'text/html');
  response.end('<h1>Late</h1>');
}).listen(3000), 2000);`;

test('the agent hovers, resizes, evaluates and types, and waits only for a port that is coming @extended', async ({
  app,
  page,
  preview,
}) => {
  await app.open({ 'index.html': PAGE, 'server.js': SERVER }, { config: { runtime: 'builtin' } });
  await app.setMode('Full');
  const evaluate = (text: string, more = {}) => browse('evaluate', { text, ...more });
  const [opened, hovered, left, resized, letters, stuck, card, log, ...values] = await preview.turn(
    browse('navigate', { url: 'index.html' }),
    browse('hover', { element: 'a' }),
    browse('hover', { element: '#age' }),
    browse('resize', { text: '380x700' }),
    browse('type', { element: '#age', text: 'ten' }),
    browse('type', { element: '#stuck', text: 'new' }),
    browse('type', { element: '#card', text: '1234' }),
    browse('console'),
    evaluate('{ innerWidth, innerHeight }'),
    evaluate('const runs = (self.runs = (self.runs ?? 0) + 1); runs'),
    evaluate('await null; return document.title'),
    evaluate('(field) => field.value', { element: '#card' }),
    evaluate('JSON.parse("{")'),
  );
  expect(opened).not.toMatch(/Unfolded|On a phone/);
  expect(hovered).toContain('Unfolded');
  expect(left).not.toContain('Unfolded');
  expect(resized).toContain('On a phone');
  expect(letters).toContain('"Age" did not take the text. It holds "".');
  expect(stuck).toContain('"Stuck" did not take the text. It holds "old".');
  expect(card).toContain('12-34');
  expect(log).toContain('[log] entered\n[log] (index) | a | b\n0 | 1 | \n1 | 2 | "x"');
  expect(values.map((value) => value.split('\n').at(-1))).toEqual([
    'Value: {"innerWidth":380,"innerHeight":700}',
    'Value: 1',
    'Value: "Actions"',
    'Value: "12-34"',
    expect.stringContaining('The script threw SyntaxError'),
  ]);
  await expect(page.getByRole('combobox', { name: 'Device width' })).toHaveValue('380 × 700');

  const [dead, , late] = await preview.turn(
    browse('navigate', { url: 'localhost:3000' }),
    run('node server.js &'),
    browse('navigate', { url: 'localhost:3000' }),
  );
  expect(dead).toContain('Nothing listens on port 3000');
  expect(late).toContain('heading "Late"');
});
