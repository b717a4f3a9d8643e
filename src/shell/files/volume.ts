import type { Bytes } from '../../base/hash';
import type { Listed } from '../interpreter/protocol';

export type Standing =
  | { readonly kind: 'file'; readonly size: number; readonly mode: number }
  | { readonly kind: 'symlink'; readonly target: string }
  | { readonly kind: 'directory' };

export type Content =
  | { readonly kind: 'file'; readonly bytes: Bytes; readonly mode: number }
  | Exclude<Standing, { kind: 'file' }>;

/** What holds one part of the mount table. Paths are absolute, and pass through no symlink. */
export interface Volume {
  at(path: string): Promise<Standing | null>;
  list(path: string): Promise<Listed[]>;
  read(path: string): Promise<Bytes>;
  put(path: string, content: Content): Promise<void>;
  /** Removes a folder with all that it holds. */
  remove(path: string): Promise<void>;
}

/** The shell tells failures apart by the code at the start of their message. */
export function failure(code: string, message: string): Error {
  return new Error(`${code}: ${message}`);
}
