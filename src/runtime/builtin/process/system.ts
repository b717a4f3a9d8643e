import type { Launch } from '../abi';
import type { Scripts } from '../loader/scripts';
import type { AsyncContext } from './async-context';
import type { KernelClient, Lookups } from './kernel-client';
import type { Library } from './library';
import type { Loop } from './loop';
import type { NodeLibrary } from './node';
import type { CommandLine } from './options';

/** What the bindings are built on. There is one in each process. */
export interface System {
  readonly kernel: KernelClient;
  readonly lookups: Lookups;
  readonly loop: Loop;
  readonly context: AsyncContext;
  readonly library: Library;
  readonly node: NodeLibrary;
  readonly scripts: Scripts;
  /** Node loads before the worker has a program. These two are empty until then. */
  launch: Launch;
  commandLine: CommandLine;
  cwd: string;
  umask: number;
}

/** A path as the kernel takes it. `..` is left for the kernel, since it may follow a symlink. */
export function absolute({ cwd }: System, path: string): string {
  return path.startsWith('/') ? path : `${cwd}/${path}`;
}
