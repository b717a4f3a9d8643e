import type { ServerResponse } from '../runtime/port';
import type { Address } from './address';
import type { OutsideHosts } from './outside-hosts';

export interface ConsoleEntry {
  /** When it last came, by `performance.now()`. */
  readonly time: number;
  readonly level: 'log' | 'warn' | 'error';
  readonly text: string;
  /** How many times in a row it came. */
  readonly count: number;
}

/** What is known of the page that is shown. */
export interface PageState {
  readonly address: Address | null;
  /** `offline`: nothing listens on its port. `failed`: the preview itself could not start. */
  readonly status: 'loading' | 'ready' | 'unresponsive' | 'offline' | 'failed';
  readonly failure: string;
  /** Whether it is waiting for a server's answer. */
  readonly isFetching: boolean;
  readonly entries: readonly ConsoleEntry[];
  readonly buildError: string | null;
  /** The outside hosts that it tried to reach, and may not. */
  readonly blocked: readonly string[];
}

/** In the page's pixels. With no height, it fills the pane's. */
export interface Viewport {
  readonly width: number;
  readonly height?: number;
}

export interface PreviewState extends PageState {
  /** Those that are open, the newest last. */
  readonly ports: readonly number[];
  readonly hosts: OutsideHosts;
  /** `null` fits the pane. */
  readonly viewport: Viewport | null;
  /** Errors from before this time are old news: the project has changed, or they were dismissed. */
  readonly dismissedAt: number;
}

export const BLANK_PAGE: PageState = {
  address: null,
  status: 'offline',
  failure: '',
  isFetching: false,
  entries: [],
  buildError: null,
  blocked: [],
};

export interface PreviewedProject {
  readonly id: string;
  /** Answers a request for one of its files, made by the page at `from`. */
  serve(path: string, from: string): Promise<ServerResponse>;
}
