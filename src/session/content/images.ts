import type { PickedFile } from '../../archive/folder';
import { toBase64 } from '../../base/bytes';
import type { PastedImage } from './message';

const MAX_SOURCE_MB = 30;
/** Providers scale a larger image down to about this themselves. */
const MAX_EDGE = 1568;
/** A screenshot stays sharp as a PNG. A photo is many times this, and becomes a JPEG. */
const MAX_PNG_BYTES = 500_000;
const JPEG_QUALITY = 0.85;

/** Always drawn anew, which turns it upright and drops its metadata, such as where it was taken. */
export async function downsize({ path: name, file }: PickedFile): Promise<PastedImage> {
  if (file.size > MAX_SOURCE_MB * 1024 * 1024)
    throw new Error(`${name} is over ${MAX_SOURCE_MB} MB. Attach a smaller image.`);
  const bitmap = await createImageBitmap(file).catch((cause: unknown) => {
    throw new Error(`${name} could not be read as an image. Attach a PNG, JPEG, WebP or GIF.`, {
      cause,
    });
  });
  const scale = Math.min(1, MAX_EDGE / Math.max(bitmap.width, bitmap.height));
  const scaled = (length: number): number => Math.max(1, Math.round(length * scale));
  const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error(`This browser cannot draw ${name}, so it was not attached.`);
  // What is transparent would be black in a JPEG.
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingQuality = 'high';
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();

  const png = file.type === 'image/jpeg' ? null : await canvas.convertToBlob();
  if (png && png.size <= MAX_PNG_BYTES)
    return { mediaType: 'image/png', data: await base64Of(png) };
  const jpeg = await canvas.convertToBlob({ type: 'image/jpeg', quality: JPEG_QUALITY });
  return { mediaType: 'image/jpeg', data: await base64Of(jpeg) };
}

async function base64Of(blob: Blob): Promise<string> {
  return toBase64(new Uint8Array(await blob.arrayBuffer()));
}
