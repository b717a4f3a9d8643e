import { useRef, useTransition } from 'react';
import { downsize } from '../../session/content/images';
import type { PastedImage } from '../../session/content/message';
import type { PickedFile } from '../../protocol/protocol';
import { usePage, useView } from '../page/context';
import { MAX_IMAGES } from './images';

export interface DraftImages {
  readonly images: readonly PastedImage[];
  /** Whether any are still being downsized. */
  readonly isAdding: boolean;
  readonly add: (files: readonly PickedFile[]) => void;
}

export function useImages(): DraftImages {
  const { view } = usePage();
  const images = useView((state) => state.images);
  const [isAdding, startAdding] = useTransition();
  /** They are added in the order given, though a small one would be ready first. */
  const adding = useRef(Promise.resolve());

  async function addOne(file: PickedFile): Promise<void> {
    if (view.state.images.length >= MAX_IMAGES)
      throw new Error(`A message holds at most ${MAX_IMAGES} images. Send the rest in another.`);
    const image = await downsize(file);
    view.update({ images: [...view.state.images, image] });
  }

  function add(files: readonly PickedFile[]): void {
    for (const file of files)
      adding.current = adding.current.then(() => addOne(file)).catch(view.report);
    startAdding(() => adding.current);
  }
  return { images, isAdding, add };
}
