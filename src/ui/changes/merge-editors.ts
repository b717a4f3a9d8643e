// Builds CodeMirror's views of a change: to read, to review by hunk, or to amend before it lands.
import { defaultKeymap, history, historyKeymap, isolateHistory, undo } from '@codemirror/commands';
import { forceParsing } from '@codemirror/language';
import {
  Change,
  diff,
  getChunks,
  getOriginalDoc,
  MergeView,
  rejectChunk,
  unifiedMergeView,
  type DiffConfig,
} from '@codemirror/merge';
import { Compartment, EditorState, Text, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import type { Hunk } from '../../fs/merge';
import { highlighting } from '../editor/code-look';
import { commenting, type Lines, type Sides } from './comment-places';
import type { TextComparison } from './compare';
import type { Layout } from './diff-layout';
import { asTheyStand, hunkOf, linesOf } from './hunks';
import type { Edit } from './review';
import { bytesOf, type Spelling } from './spelling';

/** For the lines around an amendment. Past this the diff marks more than changed, never less. */
const DIFF_TIMEOUT_MS = 30;

/** Left to idle time, the new lines would get their colours later than the removed ones. */
const PARSE_TIMEOUT_MS = 40;

const COLLAPSING = { margin: 2, minSize: 3 };

const editing = new Compartment();
const READ_ONLY = [EditorView.editable.of(false), EditorState.readOnly.of(true)];

interface Diff extends TextComparison {
  readonly parent: HTMLElement;
  readonly language: Extension;
}

/** What a diff offers to do with its hunks and its lines. */
interface Offers {
  readonly onRevert?: (hunk: Hunk) => void;
  readonly onKeep?: (hunk: Hunk) => void;
  readonly onComment?: (lines: Lines) => void;
}

interface HunkAction {
  readonly verb: string;
  readonly label: string;
  /** For the narrow column between two sides. */
  readonly sign: string;
  readonly act: (hunk: Hunk) => void;
}

interface ShownDiff {
  readonly sides: Sides;
  destroy(): void;
}

export function showDiff(diff: Diff, layout: Layout, offers: Offers): ShownDiff {
  const { parent, before, after, language } = diff;
  if (before && after && layout === 'split') return split(diff, offers);

  const actions = hunkActionsOf(offers);
  const buttonFor = ({ verb, label, act }: HunkAction): HTMLElement =>
    hunkButton(verb, label, ({ state }, position) => {
      const chunk = getChunks(state)?.chunks.find(({ endB }) => endB >= position);
      if (chunk) act(hunkOf(chunk, getOriginalDoc(state), state.doc));
    });
  const control = actions.length > 0 ? () => groupOf(actions.map(buttonFor)) : undefined;
  const side = after ? 'after' : 'before';
  const extensions = [
    reading(language, 'Diff'),
    marking(diff, control),
    commenting(side, offers.onComment),
  ];
  const view = parsed(new EditorView({ parent, doc: documentOf(diff), extensions }));
  return { sides: { [side]: view }, destroy: () => view.destroy() };
}

function hunkActionsOf({ onComment, onRevert, onKeep }: Offers): HunkAction[] {
  const comment = onComment && ((hunk: Hunk): void => onComment(linesOf(hunk)));
  return [
    comment && { verb: 'Comment', label: 'Comment on this hunk', sign: '+', act: comment },
    onRevert && { verb: 'Revert', label: 'Revert this hunk', sign: '→', act: onRevert },
    onKeep && { verb: 'Keep', label: 'Keep this hunk', sign: '✓', act: onKeep },
  ].filter((action) => action !== undefined);
}

/**
 * A diff whose later text is what will land: a hunk that is rejected leaves it, and it can be edited.
 *
 * @param earlier How it was left when it was last shown.
 * @param onEdit Given `undefined` once it is as proposed again.
 */
export function showProposal(
  diff: Diff,
  spelling: Spelling,
  earlier: Edit | undefined,
  onEdit: (edit: Edit | undefined) => void,
): EditorView {
  const state = earlier?.state ?? proposalState(diff, spelling, onEdit);
  return parsed(new EditorView({ parent: diff.parent, state }));
}

function proposalState(
  diff: Diff,
  spelling: Spelling,
  onEdit: (edit: Edit | undefined) => void,
): EditorState {
  const proposed = documentOf(diff);
  const lastBreak = diff.after.slice(proposed.length);
  return EditorState.create({
    doc: proposed,
    extensions: [
      reading(diff.language, 'Diff'),
      marking(diff, () => groupOf([hunkButton('Reject', 'Reject this hunk', rejectChunk)])),
      history(),
      highlightSpecialChars(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      // Each rejection is undone by itself.
      EditorState.transactionExtender.of((change) =>
        change.isUserEvent('revert') ? { annotations: isolateHistory.of('full') } : null,
      ),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        const bytes: Edit['bytes'] = () => bytesOf(state.doc.toString() + lastBreak, spelling);
        onEdit(state.doc.eq(proposed) ? undefined : { state, bytes });
      }),
    ],
  });
}

export function setEditable(view: EditorView, isEditable: boolean): void {
  view.dispatch({ effects: editing.reconfigure(isEditable ? [] : READ_ONLY) });
  if (!isEditable) return;
  // The start of the file may be among the lines that are collapsed.
  view.dispatch({ selection: { anchor: getChunks(view.state)?.chunks[0]?.fromB ?? 0 } });
  view.focus();
}

export function undoAmendment(view: EditorView): void {
  const editable = editing.get(view.state) ?? [];
  view.dispatch({ effects: editing.reconfigure([]) });
  undo(view);
  view.dispatch({ effects: editing.reconfigure(editable) });
}

/** A file that comes or goes whole is shown without the empty line after its last break. */
function documentOf({ before, after }: Diff): Text {
  return Text.of((before && after ? after : (before || after).replace(/\n$/, '')).split('\n'));
}

function marking(diff: Diff, control?: () => HTMLElement): Extension {
  const { before, after } = diff;
  if (!before || !after) {
    return EditorView.editorAttributes.of({ class: after ? 'all-added' : 'all-removed' });
  }
  return unifiedMergeView({
    original: before,
    collapseUnchanged: COLLAPSING,
    diffConfig: diffConfigOf(diff),
    mergeControls: control
      ? (type) => (type === 'reject' ? control() : document.createElement('span'))
      : false,
    deletedChunkMaxLines: Infinity,
  });
}

/** Gives CodeMirror the diff that the worker made, so that it makes none of its own. */
export function diffConfigOf({ before, after, spans }: TextComparison): DiffConfig {
  return {
    override: (a, b) =>
      a === before && b === after
        ? spans.map(({ fromA, toA, fromB, toB }) => new Change(fromA, toA, fromB, toB))
        : diff(a, b, { timeout: DIFF_TIMEOUT_MS }),
  };
}

function split(diff: Diff, offers: Offers): ShownDiff {
  const { parent, before, after, language } = diff;
  const actions = hunkActionsOf(offers);
  const buttonFor = ({ sign, label, act }: HunkAction): HTMLElement =>
    buttonOf(sign, label, (button) => {
      const chunk = view.chunks[Number(button.parentElement?.dataset.chunk)];
      if (chunk) act(hunkOf(chunk, view.a.state.doc, view.b.state.doc));
    });
  const { onComment } = offers;
  function commentBefore(lines: Lines): void {
    const hunks = view.chunks.map((chunk) => hunkOf(chunk, view.a.state.doc, view.b.state.doc));
    onComment?.(asTheyStand(lines, hunks));
  }
  const view = new MergeView({
    parent,
    collapseUnchanged: COLLAPSING,
    diffConfig: diffConfigOf(diff),
    a: {
      doc: before,
      extensions: [reading(language, 'Before'), commenting('before', onComment && commentBefore)],
    },
    b: {
      doc: after,
      extensions: [reading(language, 'After'), commenting('after', onComment)],
    },
    revertControls: actions.length > 0 ? 'a-to-b' : undefined,
    renderRevertControl: () => groupOf(actions.map(buttonFor)),
  });
  return {
    sides: { before: parsed(view.a), after: parsed(view.b) },
    destroy: () => view.destroy(),
  };
}

function reading(language: Extension, label: string): Extension {
  return [
    language,
    highlighting,
    lineNumbers(),
    EditorView.lineWrapping,
    editing.of(READ_ONLY),
    EditorView.contentAttributes.of({ 'aria-label': label }),
  ];
}

function parsed(view: EditorView): EditorView {
  forceParsing(view, view.state.doc.length, PARSE_TIMEOUT_MS);
  return view;
}

/** It finds its view when clicked, since a folded diff's state is shown again in another. */
function hunkButton(
  verb: string,
  label: string,
  act: (view: EditorView, position: number) => unknown,
): HTMLElement {
  return buttonOf(verb, label, (button) => {
    const editor = button.closest<HTMLElement>('.cm-editor');
    const view = editor && EditorView.findFromDOM(editor);
    if (!view) return;
    // The button goes with its hunk, and the focus would leave the card with it.
    editor.parentElement?.closest<HTMLElement>('[tabindex]')?.focus({ preventScroll: true });
    act(view, view.posAtDOM(button));
  });
}

function groupOf(buttons: readonly HTMLElement[]): HTMLElement {
  const group = Object.assign(document.createElement('div'), { className: 'hunk-buttons' });
  group.append(...buttons);
  // On a press, CodeMirror would edit the view. The view must only follow the file.
  group.addEventListener('mousedown', (event) => event.stopPropagation());
  return group;
}

function buttonOf(
  text: string,
  label: string,
  onClick: (button: HTMLElement) => void,
): HTMLElement {
  const button = document.createElement('button');
  button.className = 'hunk-button';
  button.textContent = text;
  button.ariaLabel = button.title = label;
  button.addEventListener('click', () => onClick(button));
  return button;
}
