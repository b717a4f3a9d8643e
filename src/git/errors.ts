/** Ends a git command. What it changed since it last saved is dropped. */
export class GitError extends Error {
  override readonly name = 'GitError';

  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}

export const fatal = (message: string): GitError => new GitError(`fatal: ${message}`, 128);
export const refusal = (message: string): GitError => new GitError(`error: ${message}`, 1);
export const misuse = (message: string): GitError => new GitError(`error: ${message}`, 129);
