import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../e2e/support/seed';
import { FILES, formatAddress, parseAddress } from './address';

test.each([
  ['localhost:5173', 5173, '/'],
  [' http://127.0.0.1:3000/a b?c#d ', 3000, '/a%20b?c#d'],
  ['http://0.0.0.0:8080', 8080, '/'],
  [':4000/x', 4000, '/x'],
  ['http://localhost/x', 80, '/x'],
  ['/about', 7, '/about'],
  ['?page=2', 7, '/?page=2'],
  ['docs/é.html', FILES, '/docs/%C3%A9.html'],
  ['./index.html', FILES, '/index.html'],
  ['../../x.html', FILES, '/x.html'],
])('%j is port %i, path %s', (written, port, path) => {
  expect(parseAddress(written, 7)).toEqual({ port, path });
});

test.each([
  'https://example.com',
  '//example.com',
  '/\\example.com',
  '/\t/example.com',
  'http://localhost:3000@example.com',
  'localhost:99999',
  '192.0.2.1:3000',
  'javascript:alert(1)',
  'file:///etc/passwd',
])('%j is refused', (written) => {
  expect(() => parseAddress(written, 7)).toThrow('The preview shows only this project');
});

test('an address reads back as it is shown', () => {
  const address = fc.record({ port: fc.integer({ min: 0, max: 65535 }), path: fc.webPath() });
  fc.assert(
    fc.property(address, ({ port, path }) => {
      const normal = { port, path: new URL(`http://host${path}`).pathname };
      expect(parseAddress(formatAddress(normal), 7)).toEqual(normal);
    }),
  );
});
