// What the stream handles ask of a compression library. Each library is a part of its own.

export interface Step {
  /** How many bytes of the input were taken. */
  readonly read: number;
  readonly written: number;
}

/** Why a stream cannot go on, in the three values that Node puts on its error. */
export interface Failure {
  readonly message: string;
  readonly errno: number;
  readonly code: string;
}

export interface Codec {
  /** Works until the input is used up or the output is full. A full output means "call again". */
  step(flush: number, input: Uint8Array, output: Uint8Array<ArrayBuffer>): Step | Failure;
  reset(): void;
  /** Changes how the rest of a deflate stream is compressed. Node flushes first. */
  tune?(level: number, strategy: number): void;
  /** Frees what the garbage collector cannot. */
  close?(): void;
}

export const CUT_SHORT: Failure = {
  message: 'unexpected end of file',
  errno: -5,
  code: 'Z_BUF_ERROR',
};

export type Constants = Readonly<Record<string, number>>;

/** The name of the constant with this value, among those that match. */
export function nameOf(constants: Constants, names: RegExp, value: number): string {
  const name = Object.keys(constants).find((key) => names.test(key) && constants[key] === value);
  return name ?? String(value);
}
