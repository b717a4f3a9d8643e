import { expect, test } from 'vitest';
import { replaceUrls } from './css';

const mark = async (url: string, isImport: boolean) =>
  url.startsWith('data:') ? null : `${isImport ? 'sheet' : 'file'}:${url}`;

test.each([
  ['a{b:url(x.png),URL( "y (1).png" )}', 'a{b:url("file:x.png"),url("file:y (1).png")}'],
  [
    `@import 'a.css' print;@import"b.css";`,
    '@import url("sheet:a.css") print;@import url("sheet:b.css");',
  ],
  ['@import url($&.css);', '@import url("sheet:$&.css");'],
])('the URLs in %s are replaced', async (css, expected) => {
  expect(await replaceUrls(css, mark)).toBe(expected);
});

test.each([
  `/* it's url(x.png) */ a{content:"url(x.png)"}`,
  'a{fill:url(#gradient);b:url()}',
  `a{b:url("data:image/svg+xml,<g fill='url(x)'/>")}`,
])('%s is left as it is', async (css) => {
  expect(await replaceUrls(css, mark)).toBe(css);
});
