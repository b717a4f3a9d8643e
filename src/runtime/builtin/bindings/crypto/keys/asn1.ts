// ASN.1 as keys and certificates use it: a reader that throws on any surprise, builders, and PEM.
import * as asn1 from 'asn1js';
import { fromBase64, toBase64 } from '../../../../../base/bytes';
import { toArrayBuffer } from '../host';

const CONTEXT_CLASS = 3;

/** Data that does not have the structure that was asked of it. */
export class MalformedError extends Error {}

export class Element {
  readonly #block: asn1.BaseBlock;

  private constructor(block: asn1.BaseBlock) {
    this.#block = block;
  }

  /** The first element in the bytes. Like OpenSSL, this ignores what follows it. */
  static parse(bytes: Uint8Array): Element {
    const { offset, result } = asn1.fromBER(toArrayBuffer(bytes), { parseEmbedded: false });
    if (offset === -1) throw new MalformedError(result.error);
    return new Element(result);
  }

  /** The element as it was encoded, which is what a signature covers. */
  get raw(): Uint8Array {
    return this.#block.valueBeforeDecodeView;
  }

  get content(): Uint8Array {
    const { idBlock, lenBlock } = this.#block;
    return this.raw.subarray(idBlock.blockLength + lenBlock.blockLength);
  }

  /** The number in brackets, for an element such as `[0]`. */
  get contextTag(): number | undefined {
    const { tagClass, tagNumber } = this.#block.idBlock;
    return tagClass === CONTEXT_CLASS ? tagNumber : undefined;
  }

  get children(): Element[] {
    return this.#as(asn1.Constructed).valueBlock.value.map((block) => new Element(block));
  }

  at(index: number): Element {
    const child = this.children.at(index);
    if (!child) throw new MalformedError('An element is missing.');
    return child;
  }

  tagged(tag: number): Element | undefined {
    return this.children.find((child) => child.contextTag === tag);
  }

  get isInteger(): boolean {
    return this.#block instanceof asn1.Integer;
  }

  get isSequence(): boolean {
    return this.#block instanceof asn1.Sequence;
  }

  get isTime(): boolean {
    return this.#block instanceof asn1.UTCTime;
  }

  get isTrue(): boolean {
    return this.#block instanceof asn1.Boolean && this.#block.getValue();
  }

  get integer(): bigint {
    return this.#as(asn1.Integer).toBigInt();
  }

  get oid(): string {
    return this.#as(asn1.ObjectIdentifier).getValue();
  }

  get octets(): Uint8Array {
    return new Uint8Array(this.#as(asn1.OctetString).getValue());
  }

  get bits(): Uint8Array {
    return this.#as(asn1.BitString).valueBlock.valueHexView;
  }

  get date(): Date {
    return this.#as(asn1.UTCTime).toDate();
  }

  get text(): string {
    if (this.#block instanceof asn1.BaseStringBlock) return this.#block.getValue();
    throw new MalformedError('A string was expected.');
  }

  #as<Block>(Kind: new () => Block): Block {
    if (this.#block instanceof Kind) return this.#block;
    throw new MalformedError('An element has the wrong type.');
  }
}

/** What `read` gives, or nothing if the data is malformed. */
export function ifWellFormed<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof MalformedError) return undefined;
    throw error;
  }
}

export type Value = asn1.BaseBlock | bigint;

function block(value: Value): asn1.BaseBlock {
  return typeof value === 'bigint' ? asn1.Integer.fromBigInt(value) : value;
}

export const der = {
  encode: (value: Value): Uint8Array => new Uint8Array(block(value).toBER()),
  sequence: (...values: Value[]): Value => new asn1.Sequence({ value: values.map(block) }),
  oid: (value: string): Value => new asn1.ObjectIdentifier({ value }),
  null: (): Value => new asn1.Null(),
  octets: (bytes: Uint8Array): Value => new asn1.OctetString({ valueHex: toArrayBuffer(bytes) }),
  bits: (bytes: Uint8Array): Value => new asn1.BitString({ valueHex: toArrayBuffer(bytes) }),
  tagged: (tagNumber: number, value: Value): Value =>
    new asn1.Constructed({
      idBlock: { tagClass: CONTEXT_CLASS, tagNumber },
      value: [block(value)],
    }),
};

export interface PemBlock {
  readonly label: string;
  readonly bytes: Uint8Array;
  /** The cipher and its IV in hex, of a key that is encrypted in OpenSSL's traditional way. */
  readonly encryption?: readonly [cipher: string, iv: string];
}

/** As in OpenSSL, each marker has a line to itself, so a key that lost its line ends is refused. */
const BLOCK = /^-----BEGIN ([^\r\n]+?)-----[ \t\r]*\n(.*?)^-----END \1-----[ \t\r]*$/gms;
const ENCRYPTION = /^Proc-Type: 4,ENCRYPTED\s+DEK-Info: ([\w-]+),(\w+)/;

export function readPem(file: Uint8Array): PemBlock[] {
  const blocks = [...new TextDecoder().decode(file).matchAll(BLOCK)];
  return blocks.flatMap(([, label = '', body = '']): PemBlock[] => {
    const [header = '', cipher, iv] = ENCRYPTION.exec(body) ?? [];
    const text = body.slice(header.length).replace(/\s/g, '');
    if (!/^[\w+/]*={0,2}$/.test(text) || text.length % 4 !== 0) return [];
    return [
      { label, bytes: fromBase64(text), encryption: cipher && iv ? [cipher, iv] : undefined },
    ];
  });
}

export function writePem({ label, bytes, encryption }: PemBlock): string {
  const header = encryption ? `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${encryption.join()}\n\n` : '';
  const lines = toBase64(bytes).replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ${label}-----\n${header}${lines}-----END ${label}-----\n`;
}
