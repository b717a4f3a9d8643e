import { Download, Share } from 'lucide-react';
import type { ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { usePage } from '../page/context';
import { download } from '../page/download';
import { formatSize } from '../page/wording';

interface Props {
  /** Absent while it is being made. */
  readonly file?: File;
  readonly link?: string | null;
}

/** The session as a file: to the disk, or to the system's share sheet. */
export function SendFile({ file, link }: Props): ReactNode {
  const { view } = usePage();

  async function send(session: File): Promise<void> {
    // Chromium's sheet takes only common types of file, and the link as text opens just the same.
    const sent = link ? new File([link], `${session.name}.txt`, { type: 'text/plain' }) : session;
    try {
      await navigator.share({ files: [sent] });
    } catch (error) {
      if (error instanceof DOMException && error.name === 'AbortError') return;
      view.report(`The share sheet refused the file (${messageOf(error)}). Download it instead.`);
    }
  }

  return (
    <>
      <button className="button" disabled={!file} onClick={() => file && download(file)}>
        <Download /> Download file {file && <span className="hint">{formatSize(file.size)}</span>}
      </button>
      {'canShare' in navigator && (
        <button className="button" disabled={!file} onClick={() => file && void send(file)}>
          <Share /> Send…
        </button>
      )}
    </>
  );
}
