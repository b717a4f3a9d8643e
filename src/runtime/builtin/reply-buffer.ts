// A process that makes a synchronous call sleeps, so the reply cannot come as a message. It comes
// through shared memory: a header, the value as JSON, then the byte arrays that the value holds.

/** Only address space: the buffer grows to the largest reply that its process gets. */
const MAX_BYTES = 2 ** 30;
const INITIAL_BYTES = 2 ** 16;
const [READY, JSON_LENGTH, HEADER_BYTES] = [0, 1, 8];

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function createReplyBuffer(): SharedArrayBuffer {
  return new SharedArrayBuffer(INITIAL_BYTES, { maxByteLength: MAX_BYTES });
}

export function writeReply(buffer: SharedArrayBuffer, reply: unknown): void {
  const arrays: Uint8Array[] = [];
  let arrayBytes = 0;
  const text = JSON.stringify(reply, (_key, value: unknown) => {
    if (!(value instanceof Uint8Array)) return value;
    arrays.push(value);
    arrayBytes += value.length;
    return { $start: arrayBytes - value.length, $length: value.length };
  });
  const json = encoder.encode(text);
  const size = HEADER_BYTES + json.length + arrayBytes;
  if (size > buffer.byteLength) buffer.grow(size);

  let offset = HEADER_BYTES;
  for (const array of [json, ...arrays]) {
    new Uint8Array(buffer, offset, array.length).set(array);
    offset += array.length;
  }
  const header = new Int32Array(buffer, 0, 2);
  header[JSON_LENGTH] = json.length;
  Atomics.store(header, READY, 1);
  Atomics.notify(header, READY);
}

/** Sleeps until the kernel has written a reply. */
export function awaitReply(buffer: SharedArrayBuffer): unknown {
  const header = new Int32Array(buffer, 0, 2);
  // The wake-up for one reply can arrive late, during the wait for the next.
  while (Atomics.exchange(header, READY, 0) === 0) Atomics.wait(header, READY, 0);

  const copy = (start: number, length: number): Uint8Array =>
    new Uint8Array(buffer, HEADER_BYTES + start, length).slice();
  const jsonLength = Atomics.load(header, JSON_LENGTH);
  const text = decoder.decode(copy(0, jsonLength));
  if (!text.includes('"$start"')) return JSON.parse(text);
  return JSON.parse(text, (_key, value: { $start?: number; $length: number } | null) =>
    value?.$start === undefined ? value : copy(jsonLength + value.$start, value.$length),
  );
}
