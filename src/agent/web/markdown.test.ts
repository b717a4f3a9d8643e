import { expect, test } from 'vitest';
import { textOf } from './http';
import { markdownOf } from './markdown';

const read = (html) => markdownOf(html, new URL('https://example.com/docs/page'));

test('a page becomes its main content, with code, tables and absolute links', () => {
  const page = `<!doctype html><title>Guide</title><style>p{}</style>
    <header>Site</header><nav><a href="/">Home</a></nav>
    <main><h1>Install<a href="#install">#</a></h1><!-- hidden --><script>alert(1)</script>
      <p>See <a href="../api">the API</a> &amp; <a href="javascript:go()">this</a>.<span hidden>No</span>
      <pre><code class="language-js"><span>if</span> (a &lt; b) {\n  go();\n}</code><button>Copy</button></pre>
      <table><tr><th>Name<th>Type<tr><td>size<td><code>number</code></table>
      <ul><li>One<li>Two</ul><img src="data:image/png;base64,AAAA"></main><footer>Legal</footer>`;
  expect(read(page)).toBe(
    [
      '# Install',
      'See [the API](https://example.com/api) & this.',
      '```js\nif (a < b) {\n  go();\n}\n```',
      '| Name | Type |\n| - | - |\n| size | `number` |',
      '- One\n- Two',
    ].join('\n\n'),
  );
});

test.each([
  ['has no landmarks', '<title>T</title>Plain <b>text</b>', '# T\n\nPlain **text**'],
  [
    'has a small article',
    '<p>The long text of it</p><article>Ad</article>',
    'The long text of it\n\nAd',
  ],
  ['is laid out by a table', '<table><td><pre>a\nb</pre></table>', '```\na\nb\n```'],
  ['has an endless span', '<table><th colspan=999999999>a</table>', '| a |\n| - |'],
  [
    'names things',
    '<a href="/?a=1&amp;b=2">max_size[0]</a>',
    '[max_size[0]](https://example.com/?a=1&b=2)',
  ],
  ['hides its body until a script runs', '<body hidden>Text', 'Text'],
  ['sets a base', '<base href="/v2/"><a href="a">A</a>', '[A](https://example.com/v2/a)'],
  ['is only a script', '<title>App</title><div id="root"></div><script src="a.js"></script>', ''],
])('a page that %s is read', (_, html, markdown) => {
  expect(read(html)).toBe(markdown);
});

test('a page that nests without end is refused', () => {
  expect(() => read('<div>'.repeat(400_000))).toThrow('nests over 256');
});

test.each([
  ['text/html; charset=ISO-8859-1', Buffer.from('café', 'latin1')],
  ['text/html', Buffer.from('<meta charset="windows-1252">café', 'latin1')],
  ['text/plain', Buffer.from('\ufeffcafé', 'utf16le')],
  ['text/html', Buffer.from('<!-- <meta charset="koi8-r"> -->café')],
  ['text/html', Buffer.from('<meta charset="utf-16">café')],
  ['text/plain', Buffer.from('<meta charset="koi8-r">café')],
  ['text/plain; charset=iso-2022-kr', Buffer.from('café')],
  ['text/plain; charset=nonsense', Buffer.from('café')],
])('text is decoded as a browser would (%s)', (type, body) => {
  expect(textOf({ body, headers: new Headers({ 'content-type': type }) })).toMatch(/café$/);
});
