// Text that arrives in pieces, and the encodings that Node leaves to ICU.
import { eastAsianWidth } from 'get-east-asian-width';
import { concatBytes } from '../../../../base/bytes';
import type { System } from '../../process/system';
import { codedError } from '../../process/values';
import {
  bytesOf,
  decode,
  encode,
  encodeUtf8Into,
  encodingNamed,
  ENCODINGS,
  unshared,
  type Encoding,
} from '../codecs';
import { asciiDomain } from './url';

/** A decoder's state is a few bytes: the unfinished character, then these. */
const [MISSING, BUFFERED, ENCODING] = [4, 5, 6];

export function stringDecoderBinding(): object {
  const encodingOf = (state: Uint8Array): Encoding => ENCODINGS[state[ENCODING] ?? 0] ?? 'utf8';
  const kept = (state: Uint8Array): Uint8Array => bytesOf(state).slice(0, state[BUFFERED]);
  return {
    decode(state: Uint8Array, chunk: ArrayBufferView) {
      const bytes = state[BUFFERED] ? concatBytes([kept(state), bytesOf(chunk)]) : bytesOf(chunk);
      const [buffered, missing] = unfinished(bytes, encodingOf(state));
      const end = bytes.length - buffered;
      state.set(bytes.subarray(end));
      state.set([missing, buffered], MISSING);
      return decode(bytes.subarray(0, end), encodingOf(state));
    },
    flush(state: Uint8Array) {
      const rest = decode(kept(state), encodingOf(state));
      state.fill(0, MISSING, ENCODING);
      return rest;
    },
  };
}

/** How many bytes at the end are part of a character, and how many more it needs. */
function unfinished(bytes: Uint8Array, encoding: Encoding): [buffered: number, missing: number] {
  const { length } = bytes;
  if (encoding === 'base64' || encoding === 'base64url')
    return [length % 3, (3 - (length % 3)) % 3];
  if (encoding === 'utf16le') {
    const odd = length % 2;
    const isHalfPair = ((bytes[length - odd - 1] ?? 0) & 0xfc) === 0xd8;
    return isHalfPair ? [2 + odd, 2 - odd] : [odd, odd];
  }
  for (let back = 1; encoding === 'utf8' && back <= Math.min(3, length); back++) {
    const size = Math.clz32(~((bytes[length - back] ?? 0) << 24));
    if (size !== 1) return size > back && size <= 4 ? [back, size - back] : [0, 0];
  }
  return [0, 0];
}

function decodeWith(decoder: TextDecoder, input: unknown, stream = false): string {
  if (
    !ArrayBuffer.isView(input) &&
    !(input instanceof ArrayBuffer || input instanceof SharedArrayBuffer)
  ) {
    const message =
      'The "input" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.';
    throw codedError('ERR_INVALID_ARG_TYPE', message, TypeError);
  }
  const bytes = input.byteLength > 0 ? unshared(bytesOf(input)) : new Uint8Array();
  try {
    return decoder.decode(bytes, { stream });
  } catch {
    const message = `The encoded data was not valid for encoding ${decoder.encoding}`;
    throw codedError('ERR_ENCODING_INVALID_ENCODED_DATA', message, TypeError);
  }
}

export function encodingBinding(system: System): object {
  const encodeIntoResults = new Uint32Array(2);
  return {
    encodeIntoResults,
    encodeInto(text: string, target: Uint8Array) {
      const { read, written } = encodeUtf8Into(text, target);
      encodeIntoResults.set([read, written]);
    },
    encodeUtf8String: (text: string) => encode(text, 'utf8'),
    decodeUTF8: (input: unknown, ignoreBOM: boolean, fatal: boolean) =>
      decodeWith(new TextDecoder('utf-8', { ignoreBOM, fatal }), input),
    toASCII: (domain: string) => (/[^\0-\x7f]/.test(domain) ? asciiDomain(system, domain) : domain),
  };
}

const CONVERTER = { flush: 1, fatal: 2, ignoreBOM: 4 };
const TRANSCODED = ['ascii', 'latin1', 'utf8', 'utf16le'];

export function icuBinding({ node }: System): object {
  return {
    getConverter: (label: string, flags: number) =>
      new TextDecoder(label, {
        fatal: (flags & CONVERTER.fatal) !== 0,
        ignoreBOM: (flags & CONVERTER.ignoreBOM) !== 0,
      }),
    decode: (decoder: TextDecoder, input: unknown, flags: number) =>
      decodeWith(decoder, input, (flags & CONVERTER.flush) === 0),
    icuErrName: () => 'U_ILLEGAL_ARGUMENT_ERROR',
    transcode(source: Uint8Array, from: string, to: string) {
      if (!TRANSCODED.includes(from) || !TRANSCODED.includes(to)) return 1;
      const beyond = { ascii: /[^\0-\x7f]/gu, latin1: /[^\0-\xff]/gu }[to];
      const text = decode(bytesOf(source), encodingNamed(from));
      return node.buffer(encode(beyond ? text.replace(beyond, '?') : text, encodingNamed(to)));
    },
    getStringWidth(text: string) {
      let width = 0;
      for (const character of text) {
        if (/\p{Emoji_Presentation}/u.test(character)) width += 2;
        else if (character === '\xad' || !/[\p{Cc}\p{Cf}\p{Me}\p{Mn}]/u.test(character))
          width += eastAsianWidth(character.codePointAt(0) ?? 0);
      }
      return width;
    },
  };
}
