import { HOSTED } from '../../share/link';

/** Shows a session file from the disk. It gets an address, so that Back leaves it. */
export function openSessionFile(file: Blob): void {
  location.hash = HOSTED + URL.createObjectURL(file);
}
