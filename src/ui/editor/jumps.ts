// Go to definition and find references, in any language.
import { StateEffect, StateField, type Extension, type Text } from '@codemirror/state';
import {
  closeHoverTooltips,
  EditorView,
  keymap,
  showTooltip,
  type Tooltip,
} from '@codemirror/view';
import { messageOf } from '../../base/errors';
import type { Word } from '../../protocol/code';
import type { Navigation } from '../code/navigation';
import { isModified } from '../keys/chords';

/** A quicker answer comes without a word about the wait. */
const PATIENCE_MS = 300;

const JUMPS = [
  { name: 'goToDefinition', label: 'Definition', key: 'F12' },
  { name: 'findReferences', label: 'References', key: 'Shift-F12' },
] as const;

type Jump = (typeof JUMPS)[number]['name'];

interface Origin {
  readonly path: string;
  readonly offset: number;
}

const setRemark = StateEffect.define<Tooltip | null>();

/** A line beside the cursor, until that moves. */
const remark = StateField.define<Tooltip | null>({
  create: () => null,
  update: (shown, { effects, selection, docChanged }) =>
    effects.reduce(
      (last, effect) => (effect.is(setRemark) ? effect.value : last),
      selection || docChanged ? null : shown,
    ),
  provide: (field) => showTooltip.from(field),
});

export function jumps(path: string, navigation: Navigation): Extension {
  return [
    remark,
    keymap.of(
      JUMPS.map(({ name, key }) => ({
        key,
        run(view) {
          void jump(name, view, { path, offset: view.state.selection.main.head }, navigation);
          return true;
        },
      })),
    ),
    // A modified click is taken here, so Alt adds a cursor.
    EditorView.clickAddsSelectionRange.of((event) => event.altKey),
    EditorView.domEventHandlers({
      click(event, view) {
        const offset = isModified(event) ? view.posAtCoords(event) : null;
        if (offset !== null) void jump('goToDefinition', view, { path, offset }, navigation);
      },
    }),
  ];
}

export function jumpButtons(view: EditorView, origin: Origin, navigation: Navigation): HTMLElement {
  const buttons = JUMPS.map(({ name, label, key }) => {
    const keys = element('span', 'hint', key.replace('-', '+'));
    const button = element('button', 'button quiet small', label, keys);
    button.onclick = () => void jump(name, view, origin, navigation);
    return button;
  });
  return element('footer', '', ...buttons);
}

async function jump(
  name: Jump,
  view: EditorView,
  origin: Origin,
  navigation: Navigation,
): Promise<void> {
  const word = wordAt(view.state.doc, origin);
  if (!word) return;
  function say(text: string | null): void {
    const pos = Math.min(origin.offset, view.state.doc.length);
    const create = (): { dom: HTMLElement } => ({ dom: remarkOf(text ?? '') });
    view.dispatch({ effects: [closeHoverTooltips, setRemark.of(text ? { pos, create } : null)] });
  }
  const timer = setTimeout(() => say('Looking…'), PATIENCE_MS);
  const outcome = await navigation[name](word).catch(messageOf);
  clearTimeout(timer);
  say(outcome);
}

function remarkOf(text: string): HTMLElement {
  const dom = element('p', 'remark', text);
  dom.role = 'status';
  return dom;
}

function wordAt(doc: Text, { path, offset }: Origin): Word | undefined {
  const { text, from, number: line } = doc.lineAt(offset);
  const names = path.endsWith('.css') ? /[\p{L}\d_-]+/gu : /[\p{L}\d_$]+/gu;
  // An import's path leads somewhere from its dots and slashes too.
  const found = [...text.matchAll(names), ...text.matchAll(/(?<=['"])[^'"\s]+(?=['"])/g)].find(
    ({ 0: name, index }) => index <= offset - from && offset - from <= index + name.length,
  );
  return found && { path, line, column: found.index + 1, name: found[0] };
}

/** The nearest offset that the text has, since it may have changed after the place was found. */
export function offsetAt(
  doc: Text,
  { line, column = 1 }: { line: number; column?: number },
): number {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return Math.min(from + column - 1, to);
}

export function element(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}
