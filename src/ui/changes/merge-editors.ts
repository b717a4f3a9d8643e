// Builds CodeMirror's read-only views of a change.
import { forceParsing } from '@codemirror/language';
import { getChunks, getOriginalDoc, MergeView, unifiedMergeView } from '@codemirror/merge';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import type { Hunk } from '../../fs/merge';
import { highlighting } from '../editor/code-look';
import type { Layout } from './diff-layout';
import { hunkOf } from './hunks';

/** Past this the diff turns coarse: it marks more than changed, never less. */
const DIFF_TIMEOUT_MS = 300;

/** Left to idle time, the new lines would get their colours later than the removed ones. */
const PARSE_TIMEOUT_MS = 40;

const MERGING = {
  collapseUnchanged: { margin: 2, minSize: 3 },
  diffConfig: { timeout: DIFF_TIMEOUT_MS },
};

interface Diff {
  readonly parent: HTMLElement;
  readonly before: string;
  readonly after: string;
  readonly language: Extension;
  readonly onRevert?: (hunk: Hunk) => void;
}

export function showDiff(diff: Diff, layout: Layout): { destroy(): void } {
  if (!diff.before || !diff.after) return whole(diff);
  return layout === 'split' ? split(diff) : unified(diff);
}

function whole({ parent, before, after, language }: Diff): EditorView {
  const tint = EditorView.editorAttributes.of({ class: after ? 'all-added' : 'all-removed' });
  const doc = (before || after).replace(/\n$/, '');
  return parsed(new EditorView({ parent, doc, extensions: [reading(language, 'Diff'), tint] }));
}

function unified({ parent, before, after, language, onRevert }: Diff): EditorView {
  function revertAt(button: HTMLElement): void {
    const { state } = view;
    const position = view.posAtDOM(button);
    const chunk = getChunks(state)?.chunks.find(({ endB }) => endB >= position);
    if (chunk) onRevert?.(hunkOf(chunk, getOriginalDoc(state), state.doc));
  }
  const control = (type: 'accept' | 'reject'): HTMLElement =>
    type === 'reject' ? revertButton('Revert', revertAt) : document.createElement('span');

  const merging = unifiedMergeView({
    ...MERGING,
    original: before,
    mergeControls: onRevert ? control : false,
    deletedChunkMaxLines: Infinity,
  });
  const view = new EditorView({
    parent,
    doc: after,
    extensions: [reading(language, 'Diff'), merging],
  });
  return parsed(view);
}

function split({ parent, before, after, language, onRevert }: Diff): MergeView {
  function revertAt(button: HTMLElement): void {
    const chunk = view.chunks[Number(button.dataset.chunk)];
    if (chunk) onRevert?.(hunkOf(chunk, view.a.state.doc, view.b.state.doc));
  }
  const view = new MergeView({
    ...MERGING,
    parent,
    a: { doc: before, extensions: reading(language, 'Before') },
    b: { doc: after, extensions: reading(language, 'After') },
    revertControls: onRevert && 'a-to-b',
    renderRevertControl: () => revertButton('→', revertAt),
  });
  parsed(view.a);
  parsed(view.b);
  return view;
}

function reading(language: Extension, label: string): Extension {
  return [
    language,
    highlighting,
    lineNumbers(),
    EditorView.lineWrapping,
    EditorView.editable.of(false),
    EditorState.readOnly.of(true),
    EditorView.contentAttributes.of({ 'aria-label': label }),
  ];
}

function parsed(view: EditorView): EditorView {
  forceParsing(view, view.state.doc.length, PARSE_TIMEOUT_MS);
  return view;
}

function revertButton(text: string, onClick: (button: HTMLElement) => void): HTMLElement {
  const button = document.createElement('button');
  button.className = 'revert-hunk';
  button.textContent = text;
  button.ariaLabel = button.title = 'Revert this hunk';
  // On a press, CodeMirror would edit the view. The view must only follow the file.
  button.addEventListener('mousedown', (event) => event.stopPropagation());
  button.addEventListener('click', () => onClick(button));
  return button;
}
