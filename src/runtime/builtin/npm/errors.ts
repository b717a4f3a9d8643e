/** A failure that the user can act on. `code` is npm's own, where npm has one for it. */
export class NpmError extends Error {
  override readonly name = 'NpmError';

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function unsupported(what: string): NpmError {
  return new NpmError('EUNSUPPORTED', `The built-in npm does not support ${what}.`);
}
