import { module } from './program';

const PRELUDE = `
  import zlib from 'node:zlib'; import { once } from 'node:events';
  import { Readable } from 'node:stream'; import { buffer } from 'node:stream/consumers';
  const text = Array.from({ length: 20000 }, (_, i) => 'line ' + (i * i) % 977).join('\\n');
  const attempt = (run) => { try { console.log(run()) } catch (e) { console.log(e.code, e.errno, e.message) } };`;

export const compression = {
  'deflate gives the same bytes, with each option': module(`${PRELUDE}
    const dictionary = Buffer.from('hello world');
    for (const options of [{}, { level: 0 }, { level: 9 }, { strategy: 2 }, { dictionary }]) {
      for (const [pack, unpack] of [['deflate', 'inflate'], ['deflateRaw', 'inflateRaw'], ['gzip', 'unzip']]) {
        const packed = zlib[pack + 'Sync']('hello world, hello', options);
        console.log(packed.toString('hex'), String(zlib[unpack + 'Sync'](packed, options)));
      }
    }
    console.log(zlib.crc32(text), zlib.crc32(Buffer.from('é'), 7))`),

  'gzip members, padding and damage': module(`${PRELUDE}
    const [a, b] = [zlib.gzipSync('a'), zlib.gzipSync('b')];
    for (const parts of [[a, b], [a, Buffer.alloc(5)], [a, Buffer.from([31, 139, 0, 0])], [a.subarray(0, 14)], [a.with(-6, 0)]])
      attempt(() => String(zlib.gunzipSync(Buffer.concat(parts))));
    const packed = zlib.deflateSync('a', { dictionary: a });
    for (const options of [{}, { dictionary: b }]) attempt(() => zlib.inflateSync(packed, options))`),

  'what is flushed can be read before the stream ends': module(`${PRELUDE}
    for (const [pack, unpack] of [[zlib.createGzip(), zlib.createGunzip()], [zlib.createBrotliCompress(), zlib.createBrotliDecompress()], [zlib.createZstdCompress(), zlib.createZstdDecompress()]]) {
      pack.pipe(unpack);
      for (const event of ['one', 'two']) { pack.write(event); pack.flush(); console.log(String(await once(unpack, 'data'))) }
      pack.end(text);
      console.log(String(await buffer(unpack.on('error', console.log))) === text);
    }`),

  'the level changes within a stream': module(`${PRELUDE}
    const pack = zlib.createDeflate({ level: 0 }), packed = buffer(pack);
    for (const level of [9, 0, 1]) { pack.write(text); await new Promise((done) => pack.params(level, 0, done)) }
    pack.end(text);
    console.log(String(zlib.inflateSync(await packed)) === text.repeat(4), Math.floor((await packed).length / text.length))`),

  'Brotli packs, unpacks and reports a short stream': module(`${PRELUDE}
    const params = { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 };
    const packed = await buffer(Readable.from([text, text]).pipe(zlib.createBrotliCompress({ params })));
    console.log(packed.length < text.length / 10, String(zlib.brotliDecompressSync(packed)) === text + text);
    attempt(() => String(zlib.brotliDecompressSync(Buffer.from('GxYAACRAahBl6vCcPg==', 'base64'))));
    attempt(() => zlib.brotliDecompressSync(packed.subarray(0, 40)));
    attempt(() => zlib.brotliDecompressSync(zlib.brotliCompressSync('')))`),

  'Zstandard packs, unpacks and reports damage': module(`${PRELUDE}
    const options = { dictionary: Buffer.from(text.slice(0, 500)), params: { [zlib.constants.ZSTD_c_compressionLevel]: -2 } };
    const packed = await buffer(Readable.from([text, text]).pipe(zlib.createZstdCompress(options)));
    const pieces = Array.from({ length: packed.length / 999 + 1 }, (_, i) => packed.subarray(i * 999, i * 999 + 999));
    console.log(packed.length < text.length / 5, String(await buffer(Readable.from(pieces).pipe(zlib.createZstdDecompress({ ...options, params: {} })))) === text + text);
    const summed = Buffer.from('KLUv/SQXZQAAMGhlbGxvIAEAmUsRF16uDQ==', 'base64');
    for (const bytes of [summed, summed.with(-1, 0), 'nonsense', zlib.zstdCompressSync('')]) attempt(() => String(zlib.zstdDecompressSync(bytes)))`),
};
