import { nameOf } from '../../fs/paths';
import type { Picked } from '../../protocol/protocol';
import { isSessionFile } from '../../share/link';
import type { Page } from '../page/page';
import { openSessionFile } from '../replay/session-file';

const ARCHIVE = /\.(zip|tgz|tar|tar\.gz)$/i;

export function carriesFiles(data: DataTransfer | null): data is DataTransfer {
  return data?.types.includes('Files') ?? false;
}

/** One archive or folder becomes a project. Anything else joins the open one, if there is one. */
export async function openDropped(page: Page, data: DataTransfer): Promise<void> {
  const { actions, agent, projects } = page;
  const [first] = data.files;
  const isAlone = data.files.length === 1;
  if (first && isAlone && isSessionFile(first)) {
    openSessionFile(first);
    return;
  }
  const files = await listDropped(page, data);
  if (!files || !first) return;
  const isFolder = !files[0]?.file;

  if (isAlone && !isFolder && ARCHIVE.test(first.name)) {
    actions.createProject({ kind: 'zip', file: first });
  } else if ((isAlone && isFolder) || !agent.state.project) {
    actions.createProject({ kind: 'folder', files });
  } else {
    await projects.add('', files);
  }
}

/** Every file and folder in a drop, or `null` if the user cancels. Call it before the event ends. */
export async function listDropped(
  { projects }: Page,
  data: DataTransfer,
): Promise<Picked[] | null> {
  const dropped = [...data.items].flatMap(
    (item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? [],
  );
  const listing = new AbortController();
  projects.update({ listing });
  try {
    const lists = dropped.map(async (each) =>
      each instanceof File
        ? [{ path: each.name, file: each }]
        : list(each, each.name, listing.signal),
    );
    return (await Promise.all(lists)).flat();
  } catch (cause) {
    if (listing.signal.aborted) return null;
    throw new Error('What was dropped could not be read. Drop it again, or open it as a zip.', {
      cause,
    });
  } finally {
    projects.update({ listing: null });
  }
}

async function list(entry: FileSystemEntry, path: string, signal: AbortSignal): Promise<Picked[]> {
  signal.throwIfAborted();
  if (isFile(entry))
    return [{ path, file: await new Promise<File>((...settle) => entry.file(...settle)) }];
  // The import leaves it out, and it can take minutes to list.
  if (!isDirectory(entry) || nameOf(path) === 'node_modules') return [{ path }];

  const reader = entry.createReader();
  const lists: Picked[][] = [[{ path }]];
  for (;;) {
    // A browser gives a folder's entries a hundred at a time.
    const batch = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (batch.length === 0) return lists.flat();
    lists.push(
      ...(await Promise.all(batch.map((each) => list(each, `${path}/${each.name}`, signal)))),
    );
  }
}

function isFile(entry: FileSystemEntry): entry is FileSystemFileEntry {
  return entry.isFile;
}

function isDirectory(entry: FileSystemEntry): entry is FileSystemDirectoryEntry {
  return entry.isDirectory;
}
