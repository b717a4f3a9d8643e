import { expect, test } from 'vitest';
import { Catalogue } from './catalogue';

const TIMES = { '1.0.0': '2020-01-01', '1.1.0': '2021-01-01', '1.2.0': '2022-01-01' };

async function channel({ withTimes }) {
  const versions = Object.keys(TIMES).map((version) => [version, { name: 'a', version, dist: {} }]);
  const packument = {
    'dist-tags': { latest: '1.2.0' },
    versions: Object.fromEntries(versions),
    ...(withTimes ? { time: TIMES } : { modified: TIMES['1.2.0'] }),
  };
  return { ok: true, bytes: Buffer.from(JSON.stringify(packument)) };
}

test.for([
  ['^1', '2021-06-01', '1.1.0'],
  ['latest', '2020-06-01', '1.0.0'],
  ['^1', '2023-01-01', '1.2.0'],
  ['1.2.0', '2020-06-01', '1.2.0'],
])('%s, of what was published before %s, is %s', async ([wanted, before, version]) => {
  const catalogue = new Catalogue(channel, 'fresh', 'v24.16.0', Date.parse(before));
  expect(await catalogue.pick('a', wanted)).toMatchObject({ version });
});
