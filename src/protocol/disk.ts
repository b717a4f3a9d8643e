// The commands for a project that is linked to a folder on disk.
export type { DiskStatus } from '../disk/link';

export interface DiskCommands {
  /** Scans the folder, and writes what could not be written. The status tells how that went. */
  checkFolder(): Promise<void>;
  /** Reads an ignored folder that was left unread, as an import that can be cancelled. */
  includeFolder(path: string): Promise<void>;
  /** Empties the list of files that may lack their executable bit. */
  forgetModes(): Promise<void>;
  /** The project goes on as a copy. */
  unlinkFolder(): Promise<void>;
}
