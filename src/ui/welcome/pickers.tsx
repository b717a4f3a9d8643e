import { FileArchive } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PickedFile } from '../../protocol/protocol';
import { usePage } from '../page/context';

export const ARCHIVE_TYPES = '.zip,.tgz,.gz,.txz,.xz,.tar,application/zip';

export function ZipPicker({ className }: { readonly className: string }): ReactNode {
  const { actions } = usePage();
  return (
    <label className={`button file-picker ${className}`}>
      <FileArchive />
      <span className="button-text">Open zip</span>
      <input
        type="file"
        accept={ARCHIVE_TYPES}
        title="A .zip, .tar, .tar.gz or .tar.xz"
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) actions.createProject({ kind: 'zip', file });
          // Or picking the same file again would go unnoticed.
          target.value = '';
        }}
      />
    </label>
  );
}

export function pickFiles(
  what: 'files' | 'folder',
  onPick: (files: PickedFile[]) => void,
  accept = '',
): void {
  const input = document.createElement('input');
  input.type = 'file';
  input.accept = accept;
  input.multiple = true;
  input.webkitdirectory = what === 'folder';
  input.addEventListener('change', () => {
    onPick(
      [...(input.files ?? [])].map((file) => ({
        path: file.webkitRelativePath || file.name,
        file,
      })),
    );
  });
  input.click();
}
