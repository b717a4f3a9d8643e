export type FileErrorCode =
  'EACCES' | 'EEXIST' | 'EINVAL' | 'EISDIR' | 'ELOOP' | 'ENOENT' | 'ENOTDIR';

/** A file operation that cannot be done. The message is fit to show to a user or a model. */
export class FileError extends Error {
  override readonly name = 'FileError';

  constructor(
    readonly code: FileErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** A change set was made against files that have changed since, so none of it was applied. */
export class StaleError extends Error {
  override readonly name = 'StaleError';

  constructor(readonly paths: readonly string[]) {
    super(`${paths.join(', ')} changed after this change was prepared, so nothing was written.`);
  }
}
