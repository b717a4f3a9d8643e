import type { ServerResponse } from '../runtime/port';

export interface PreviewCommands {
  /** Answers a request for one of the project's files, made by the previewed page at `from`. */
  serveToPreview(path: string, from: string): Promise<ServerResponse>;
}
