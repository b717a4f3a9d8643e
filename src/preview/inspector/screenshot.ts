// A page cannot read its own pixels, so a copy of it is drawn, with every style written out.
import { createContext, destroyContext, domToCanvas } from 'modern-screenshot';
import type { Screenshot } from '../messages';
import { labelOf } from './elements';

/** Providers scale a larger image down to about this themselves. */
const MAX_EDGE = 1568;
/** Of the page. Any more, scaled to fit, could not be read. */
const MAX_HEIGHT = 4000;
/** Past this a PNG is likely to hold photos, and becomes a JPEG. */
const MAX_PNG_LENGTH = 600_000;
const JPEG_QUALITY = 0.8;
/** For an image or a font that does not arrive. */
const PATIENCE_MS = 5000;

export async function takeScreenshot(
  element: Element | undefined,
  isFullPage: boolean,
): Promise<Screenshot> {
  const root = element ?? document.documentElement;
  const whole = element ? sizeOf(element) : sizeOfPage(isFullPage);
  const [width, height] = [whole.width, Math.min(whole.height, MAX_HEIGHT)];
  const context = await createContext(root, {
    width,
    height,
    scale: Math.min(1, MAX_EDGE / Math.max(width, height)),
    onCloneEachNode: writeOutChoice,
    onCloneNode: (copy) => scrollCopy(copy, isFullPage),
    backgroundColor: backgroundOf(element ?? document.body),
    timeout: PATIENCE_MS,
    features: { restoreScrollPosition: true },
  });
  // The library reads default styles from a frame of its own, which an opaque origin could not
  // reach into. Given one that is in no document, it copies every style.
  context.sandbox = document.createElement('iframe');
  // The library would lose patience with the finished copy too, and give a blank picture.
  context.onCreateForeignObjectSvg = () => void (context.timeout = 0);
  const canvas = await domToCanvas(context).finally(() => destroyContext(context));

  const png = canvas.toDataURL();
  const mediaType = png.length <= MAX_PNG_LENGTH ? 'image/png' : 'image/jpeg';
  const url = mediaType === 'image/png' ? png : canvas.toDataURL(mediaType, JPEG_QUALITY);
  const data = url.slice(url.indexOf(',') + 1);
  return { mediaType, data, width, height, isCut: height < whole.height };
}

type Size = Pick<DOMRect, 'width' | 'height'>;

/** The library scrolls the body by a transform, which would take what is fixed along with it. */
function scrollCopy(copy: Node, isFullPage: boolean): void {
  const body = copy instanceof Element && copy.querySelector<HTMLElement>(':scope > body');
  if (!body || (scrollX === 0 && scrollY === 0)) return;
  const [left, top] = isFullPage ? ['0', '0'] : [`${-scrollX}px`, `${-scrollY}px`];
  // The copy also has the logical forms of these properties, which would win otherwise.
  for (const [name, value] of Object.entries({
    transform: 'none',
    position: 'relative',
    left,
    top,
  }))
    body.style.setProperty(name, value, 'important');
}

/** Only attributes get into the picture. The library gives a field's value one, and no more. */
function writeOutChoice(copy: Node): void {
  if (copy instanceof HTMLInputElement) copy.toggleAttribute('checked', copy.checked);
  if (!(copy instanceof HTMLSelectElement)) return;
  for (const option of copy.options)
    option.toggleAttribute('selected', option.value === copy.getAttribute('value'));
}

function sizeOf(element: Element): Size {
  const { width, height } = element.getBoundingClientRect();
  if (!width || !height) throw new Error(`${labelOf(element)} is not visible.`);
  return { width: Math.ceil(width), height: Math.ceil(height) };
}

function sizeOfPage(isFullPage: boolean): Size {
  const { clientWidth: width, scrollHeight } = document.documentElement;
  if (!isFullPage) return { width, height: innerHeight };
  return { width, height: Math.max(scrollHeight, document.body.scrollHeight, innerHeight) };
}

/** The colour that shows through an element, which a copy of it alone would lack. */
function backgroundOf(element: Element): string {
  const { backgroundColor } = getComputedStyle(element);
  if (backgroundColor !== 'rgba(0, 0, 0, 0)') return backgroundColor;
  if (element.parentElement) return backgroundOf(element.parentElement);
  const probe = Object.assign(document.createElement('i'), { style: 'color: Canvas' });
  const { color } = getComputedStyle(element.appendChild(probe));
  probe.remove();
  return color;
}
