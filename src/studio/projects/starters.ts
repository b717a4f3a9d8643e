import type { PickedFile } from '../../archive/folder';
import type { Starter } from '../../protocol/projects';

const FOLDER = '/starters/';

const TEXTS = import.meta.glob<string>(['/starters/**', '!**/{node_modules,__pycache__}/**'], {
  query: '?raw',
  import: 'default',
  eager: true,
  exhaustive: true,
});

/** As if the starter's folder had been picked. */
export function starterFiles(starter: Starter): PickedFile[] {
  return Object.entries(TEXTS)
    .filter(([path]) => path.startsWith(`${FOLDER}${starter}/`))
    .map(([path, text]) => ({ path: path.slice(FOLDER.length), file: new Blob([text]) }));
}
