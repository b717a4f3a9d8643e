// Clicks and keys as a user's would arrive. The browser does little of its own for an event that a
// script sends, so the usual effects are done here.
import { isDisabled, labelOf } from './elements';
import { Hover } from './hover';
import { keyEventOf } from './keys';

const FOCUSABLE =
  'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]';
const PRESSABLE = 'a[href], button, summary, [type="submit"], [type="button"]';
const TOGGLES = '[type="checkbox"], [type="radio"]';
const BUBBLING = { bubbles: true, cancelable: true, composed: true };
const POINTER = { ...BUBBLING, view: window, pointerType: 'mouse', pointerId: 1, isPrimary: true };

type Field = HTMLInputElement | HTMLTextAreaElement;

export class Input {
  /** The app gives the focus back to a user who is typing, so the page cannot be asked for it. */
  private focused: Element | null = null;
  private typed: { readonly field: Element; readonly text: string } | null = null;
  private readonly pointer = new Hover();

  constructor(private readonly onAction: () => void) {}

  click(element: Element): void {
    this.prepare(element);
    const select = element.closest('select');
    if (select && element instanceof HTMLOptionElement) {
      setValue(select, element.value);
      return;
    }

    const { target, ...point } = aimAt(element);
    const init = { ...POINTER, ...point };
    const send = (type: string, buttons = 0): boolean =>
      target.dispatchEvent(new PointerEvent(type, { ...init, buttons, detail: 1 }));
    this.pointer.moveTo(target, init);
    if (send('pointerdown', 1) && send('mousedown', 1)) this.focus(target.closest(FOCUSABLE));
    for (const type of ['pointerup', 'mouseup', 'click']) send(type);
  }

  /** Even a disabled element may have a tooltip. */
  hover(element: Element): void {
    this.onAction();
    const { target, ...point } = aimAt(element);
    this.pointer.moveTo(target, { ...POINTER, ...point });
    this.pointer.applyStyles();
  }

  /** Replaces what a field holds, or chooses the option with this text. */
  type(element: Element, text: string): void {
    this.prepare(element);
    this.focus(element);
    this.typed = { field: element, text };
    if (element instanceof HTMLSelectElement) {
      const options = [...element.options];
      const option = options.find(({ label, value }) => label === text || value === text);
      if (option) {
        setValue(element, option.value);
        return;
      }
      throw new Error(`The options are: ${options.map(({ label }) => label).join(', ')}.`);
    }
    const key = keyEventOf(text.at(-1) ?? 'Backspace');
    if (isField(element)) {
      element.dispatchEvent(new KeyboardEvent('keydown', { ...BUBBLING, ...key }));
      setValue(element, element.maxLength < 0 ? text : text.slice(0, element.maxLength));
      element.dispatchEvent(new KeyboardEvent('keyup', { ...BUBBLING, ...key }));
    } else if (element instanceof HTMLElement && element.isContentEditable) {
      getSelection()?.selectAllChildren(element);
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else edits as typing does.
      document.execCommand('insertText', false, text);
    } else {
      throw new Error(`${labelOf(element)} takes no text.`);
    }
  }

  /** A field that has left the page has done its work, as one that submits itself has. */
  checkTyped(): void {
    if (!this.typed?.field.isConnected) return;
    const { field, text } = this.typed;
    const held = textsOf(field);
    if (held.some((each) => isTaken(text, each))) return;
    const shown = field.matches('[type="password"]') ? 'something else' : JSON.stringify(held[0]);
    throw new Error(`${labelOf(field)} did not take the text. It holds ${shown}.`);
  }

  /** @param keys Such as `Enter` or `Control+a`. */
  press(keys: string, element?: Element): void {
    const init = { ...BUBBLING, ...keyEventOf(keys) };
    this.onAction();
    if (element) this.focus(element);
    const target = this.active();
    const send = (type: string): boolean => target.dispatchEvent(new KeyboardEvent(type, init));
    const isTyped = init.key.length === 1 || init.key === 'Enter';
    const isShortcut = init.ctrlKey || init.metaKey || init.altKey;
    if (send('keydown') && !isShortcut && (!isTyped || send('keypress')))
      this.applyKey(target, init.key, init.shiftKey);
    send('keyup');
  }

  private applyKey(target: Element, key: string, isShifted: boolean): void {
    const activates = key === ' ' ? `${PRESSABLE}, ${TOGGLES}` : key === 'Enter' && PRESSABLE;
    if (key === 'Tab') this.focus(neighbourOf(target, isShifted ? -1 : 1));
    else if (key === 'Escape') document.querySelector<HTMLDialogElement>('dialog:modal')?.close();
    else if (target instanceof HTMLElement && activates && target.matches(activates))
      target.click();
    else if (target instanceof HTMLInputElement && key === 'Enter') submitImplicitly(target.form);
    else if (!isField(target)) return;
    else if (key === 'Backspace') setValue(target, target.value.replace(/.$/su, ''));
    else if (key === 'Enter') setValue(target, `${target.value}\n`);
    else if (key.length === 1) setValue(target, target.value + key);
  }

  private prepare(element: Element): void {
    this.onAction();
    if (isDisabled(element)) throw new Error(`${labelOf(element)} is disabled.`);
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  }

  private focus(element: Element | null): void {
    const { activeElement } = document;
    if (element instanceof HTMLElement) element.focus({ preventScroll: true });
    else if (activeElement instanceof HTMLElement) activeElement.blur();
    this.focused = element;
  }

  private active(): Element {
    const { activeElement, body } = document;
    if (activeElement && activeElement !== body) return activeElement;
    return this.focused?.isConnected ? this.focused : body;
  }
}

function isField(element: Element): element is Field {
  const field = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return field && !element.readOnly && !element.matches(`${PRESSABLE}, ${TOGGLES}, [type="file"]`);
}

/** The ways to read what a field holds. */
function textsOf(field: Element): string[] {
  if (field instanceof HTMLSelectElement) {
    return [...field.selectedOptions].flatMap(({ label, value }) => [label, value]);
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)
    return [field.value];
  return [field instanceof HTMLElement ? field.innerText.trim() : ''];
}

/** A field may change the case and the spacing, and add punctuation, as one for a card's number does. */
function isTaken(typed: string, held: string): boolean {
  const bare = (text: string): string => text.replace(/\s/g, '').toLowerCase();
  let rest = bare(typed);
  for (const character of bare(held)) {
    if (rest.startsWith(character)) rest = rest.slice(character.length);
    else if (/[\p{L}\p{N}]/u.test(character)) return false;
  }
  return rest === '';
}

/** Where a click on an element lands. Throws if a user could not click it. */
function aimAt(element: Element, isCentred = false): { target: Element } & MouseEventInit {
  const box = [...element.getClientRects()].find(({ width, height }) => width && height);
  if (!box) throw new Error(`${labelOf(element)} is not visible.`);
  const [clientX, clientY] = [box.x + box.width / 2, box.y + box.height / 2];
  const root = element.getRootNode();
  const hit = (root instanceof ShadowRoot ? root : document).elementFromPoint(clientX, clientY);
  if (hit && element.contains(hit)) return { target: hit, clientX, clientY };
  if (hit?.closest('label')?.control === element) return { target: element, clientX, clientY };
  if (isCentred)
    throw new Error(`${labelOf(element)} is covered by ${hit ? labelOf(hit) : "the page's edge"}.`);
  // It may only be under a bar that stays at the top.
  element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  return aimAt(element, true);
}

/** Through the prototype's setter, since React takes a value set on the element for its own. */
function setValue(field: Field | HTMLSelectElement, value: string): void {
  Reflect.set(Reflect.getPrototypeOf(field) ?? field, 'value', value, field);
  field.dispatchEvent(new InputEvent('input', { ...BUBBLING, inputType: 'insertText' }));
  field.dispatchEvent(new Event('change', BUBBLING));
}

function submitImplicitly(form: HTMLFormElement | null): void {
  const button = form?.querySelector<HTMLElement>('[type="submit"], button:not([type])');
  if (button) button.click();
  else form?.requestSubmit();
}

function neighbourOf(element: Element, step: number): Element | null {
  const stops = [...document.querySelectorAll<HTMLElement>(FOCUSABLE)].filter(
    (each) => each.tabIndex >= 0 && !isDisabled(each) && each.checkVisibility(),
  );
  const index = stops.findIndex((stop) => stop === element);
  return stops.at((index < 0 && step < 0 ? -1 : index + step) % stops.length) ?? null;
}
