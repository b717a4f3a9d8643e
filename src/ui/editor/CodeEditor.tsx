import { indentWithTab } from '@codemirror/commands';
import { indentUnit } from '@codemirror/language';
import { diff } from '@codemirror/merge';
import { Compartment, EditorState, StateEffect, Transaction } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { basicSetup } from 'codemirror';
import { useEffect, useRef, type ReactNode } from 'react';
import { isScript } from '../../search/file-kinds';
import { useAgent, usePage, useStore } from '../page/context';
import type { Page } from '../page/page';
import { highlighting, languageOf } from './code-look';
import type { Document, Spot } from './document';
import { jumps, offsetAt } from './jumps';
import { withEndingsOf, withPlainBreaks } from './line-endings';
import { recheck, typeAssist } from './type-assist';
import './assist.css';

/** An outside change is applied piece by piece, to keep the cursor's place, if that is quick. */
const DIFF_TIMEOUT_MS = 30;

/** Holds whether the text can be edited, which changes when another tab takes the project over. */
const editing = new Compartment();

interface Props {
  readonly document: Document;
  readonly isShown: boolean;
}

export function CodeEditor({ document, isShown }: Props): ReactNode {
  const page = usePage();
  const host = useRef<HTMLDivElement>(null);
  const spot = useStore(document.request, (state) => state.spot);
  const tree = useAgent((agent) => agent.tree);
  const packages = useAgent((agent) => agent.ownedStamp);
  const readOnly = useAgent((agent) => agent.readOnly) || document.isDependency;
  const viewOf = (): EditorView | null => host.current && EditorView.findFromDOM(host.current);

  useEffect(
    () => (host.current ? mountEditor(host.current, document, page) : undefined),
    [document, page],
  );
  useEffect(() => {
    viewOf()?.dispatch({ effects: editing.reconfigure(EditorState.readOnly.of(readOnly)) });
  }, [document, readOnly]);
  useEffect(() => {
    if (isShown) viewOf()?.dispatch({ effects: recheck.of(null) });
  }, [isShown, tree, packages]);
  useEffect(() => {
    const view = viewOf();
    if (!view || !spot || !isShown) return;
    moveTo(view, spot);
    document.request.set({ spot: null });
  }, [document, isShown, spot]);

  return <div ref={host} className="code-editor" />;
}

function moveTo(view: EditorView, { line, column, length }: Spot): void {
  const { doc } = view.state;
  view.focus();
  if (line === undefined) return;
  const anchor = offsetAt(doc, { line, column });
  view.dispatch({
    selection: { anchor, head: Math.min(anchor + length, doc.length) },
    effects: EditorView.scrollIntoView(anchor, { y: 'center' }),
  });
}

function mountEditor(parent: HTMLElement, document: Document, page: Page): () => void {
  let shown = document.state.content;
  let original = document.text;

  function save(): boolean {
    void document.settle();
    return true;
  }

  const view = new EditorView({
    parent,
    doc: original,
    extensions: [
      basicSetup,
      highlighting,
      editing.of([]),
      jumps(document.path, page.navigation),
      isScript(document.path) && !document.isDependency ? typeAssist(document.path, page) : [],
      indentUnit.of(/^(\t| {4}(?=\S)| {2}(?=\S))/m.exec(original)?.[0] ?? '  '),
      keymap.of([indentWithTab, { key: 'Mod-s', run: save }]),
      EditorView.contentAttributes.of({ 'aria-label': 'File contents' }),
      EditorView.domEventHandlers({ blur: () => void document.settle() }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged || transactions.some((step) => step.annotation(Transaction.remote))) return;
        const source = original;
        document.edit(() => withEndingsOf(source, state.doc.toString()));
      }),
    ],
  });
  void languageOf(document.path).then((language) => {
    view.dispatch({ effects: StateEffect.appendConfig.of(language) });
  });

  const unsubscribe = document.subscribe(() => {
    const { content } = document.state;
    if (content === shown || content.kind !== 'text') return;
    shown = content;
    original = content.file.text;
    showOutsideChange(view, withPlainBreaks(original));
  });

  return () => {
    unsubscribe();
    view.destroy();
  };
}

function showOutsideChange(view: EditorView, text: string): void {
  const changes = diff(view.state.doc.toString(), text, { timeout: DIFF_TIMEOUT_MS }).map(
    ({ fromA, toA, fromB, toB }) => ({ from: fromA, to: toA, insert: text.slice(fromB, toB) }),
  );
  view.dispatch({
    changes,
    annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
  });
}
