// The commands behind the project list, the file tree and the export menu.
import type { Picked } from '../archive/folder';
import type { Skipped } from '../archive/import';
import type { Bytes } from '../base/hash';

export type Starter = 'node' | 'vite-react' | 'python';

export interface ProjectDetails {
  readonly id: string;
  readonly name: string;
  readonly changedAt: number;
  /** About how many bytes it takes, with its history and its conversations. */
  readonly size: number;
  readonly conversations: readonly { readonly id: string; readonly title: string }[];
}

/** What the user does in the file tree. Only `add` replaces what stands in its way. */
export type FileOperation =
  | { readonly kind: 'create-file' | 'create-folder' | 'delete'; readonly path: string }
  | { readonly kind: 'move' | 'copy'; readonly path: string; readonly to: string }
  /** Files and folders from the user's disk, into the folder at `path`. */
  | { readonly kind: 'add'; readonly path: string; readonly files: readonly Picked[] };

/** Text from the editor that storage would not take. It is exported in place of the saved file. */
export interface UnsavedFile {
  readonly path: string;
  readonly bytes: Bytes;
}

export type ExportRequest =
  | { readonly kind: 'project'; readonly withGit: boolean }
  /** A file as it is, or a folder as a zip. */
  | { readonly kind: 'path'; readonly path: string }
  /** What has changed at these paths since the import. */
  | { readonly kind: 'patch'; readonly paths: readonly string[] };

export interface ProjectCommands {
  /** The most recently changed first. Conversations that have no project come last, under `NO_PROJECT`. */
  describeProjects(): Promise<readonly ProjectDetails[]>;
  renameProject(id: string, name: string): Promise<void>;
  deleteProject(id: string): Promise<void>;
  renameConversation(projectId: string, id: string, title: string): Promise<void>;
  deleteConversation(projectId: string, id: string): Promise<void>;
  /** Makes this tab the open project's writer, and the tab that was one read-only. */
  takeOver(): Promise<void>;

  /** Resolves with what was left out, or `null` if cancelled. */
  changeFiles(operation: FileOperation): Promise<readonly Skipped[] | null>;

  /** Resolves with `null` if cancelled. It writes nothing, so it works when storage is full. */
  exportFile(request: ExportRequest, unsaved: readonly UnsavedFile[]): Promise<File | null>;
  cancelExport(): Promise<void>;
}
