import type { PastedImage } from '../../session/content/message';

export const MAX_IMAGES = 6;

export function urlOf({ mediaType, data }: PastedImage): string {
  return `data:${mediaType};base64,${data}`;
}
