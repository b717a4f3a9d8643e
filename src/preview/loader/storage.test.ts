import { expect, test, vi } from 'vitest';
import { MAX_STORED_LENGTH } from '../limits';
import { Cookies } from './cookies';
import { storageOf } from './storage';

test('items are also properties, and a run of changes is kept once', async () => {
  const keep = vi.fn();
  const storage = storageOf([['old', '1']], keep);
  storage.theme = 7;
  storage.setItem('__proto__', 'plain');
  delete storage.old;
  expect([storage.length, storage.key(0), storage.getItem('theme')]).toEqual([2, 'theme', '7']);
  expect([storage.getItem('old'), storage.old]).toEqual([null, undefined]);
  await Promise.resolve();
  expect(keep.mock.calls).toEqual([
    [
      [
        ['theme', '7'],
        ['__proto__', 'plain'],
      ],
    ],
  ]);
});

test('an item past the quota is refused, and the old one stays', () => {
  const storage = storageOf([['a', 'kept']], () => {});
  expect(() => storage.setItem('a', 'x'.repeat(MAX_STORED_LENGTH))).toThrow('exceeded the quota');
  expect(storage.a).toBe('kept');
});

test('cookies are replaced by name, expire, and can be kept from scripts', () => {
  const cookies = new Cookies(storageOf([], () => {}));
  for (const line of ['length=1', 'id=a=b; Path=/; HttpOnly', 'length=2', 'x=1', 'y=1'])
    cookies.set(line, 'server');
  cookies.set('x=; Expires=Thu, 01 Jan 1970 00:00:00 GMT', 'server');
  cookies.set('y=1; max-age=0; expires=Fri, 01 Jan 2100 00:00:00 GMT', 'script');
  expect(cookies.header('server')).toBe('length=2; id=a=b');
  expect(cookies.header('script')).toBe('length=2');
});
