import type { Key, KeyHandle } from './key';

/** The class that Node's `KeyObject` extends. */
export class NativeKeyObject {
  readonly #handle: KeyHandle;

  constructor(handle: KeyHandle) {
    this.#handle = handle;
  }

  static keyIn(value: object): Key | undefined {
    return #handle in value ? value.#handle.key : undefined;
  }
}
