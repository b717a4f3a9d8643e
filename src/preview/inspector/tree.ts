// The page as a screen reader would find it: a line for each element with a role, and its text.
import { getRole } from 'dom-accessibility-api';
import { MAX_TREE_LINES } from '../limits';
import { isDisabled, nameOf, type References } from './elements';

const MAX_LINE_LENGTH = 500;

/** Roles that say nothing which the text and its indentation do not. */
const PLAIN = new Set(['generic', 'none', 'presentation', 'document', 'paragraph', 'rowgroup']);
/** Their names would only repeat what they hold. */
const UNNAMED = new Set(['row', 'cell', 'columnheader', 'rowheader', 'listitem']);
/** These are not drawn, whatever their `display` says. */
const UNDRAWN = 'noscript, svg :is(defs, metadata, script, style)';
const STATES = ['checked', 'selected', 'expanded', 'pressed', 'invalid'];

interface Branch {
  readonly head: string;
  readonly children: readonly Item[];
}

/** A string is a run of text. `null` ends a line of it. */
type Item = Branch | string | null;

export function readTree(root: Element, references: References): string[] {
  const lines = linesOf(itemsOf(root, references), '');
  return lines.length > MAX_TREE_LINES ? [...lines.slice(0, MAX_TREE_LINES), '…'] : lines;
}

function itemsOf(node: Node, references: References): Item[] {
  if (node instanceof Text) return [node.data];
  if (!(node instanceof Element) || node.ariaHidden === 'true') return [];
  const { display, visibility } = getComputedStyle(node);
  if (display === 'none' || visibility !== 'visible' || node.matches(UNDRAWN)) return [];

  const children = childrenOf(node).flatMap((child) => itemsOf(child, references));
  const role = roleOf(node);
  if (!role) {
    const isInline = /^(inline|contents)/.test(display) && !node.matches('br');
    return isInline ? children : [null, ...children, null];
  }
  const name = UNNAMED.has(role) ? '' : nameOf(node);
  const head = [role, name && JSON.stringify(name), ...factsOf(node), `[${references.of(node)}]`];
  const isSaidByName = name !== '' && joinText(children).every((each) => isPartOf(name, each));
  return [{ head: head.filter(Boolean).join(' '), children: isSaidByName ? [] : children }];
}

function isPartOf(name: string, item: Branch | string): boolean {
  return typeof item === 'string' && name.includes(item);
}

function childrenOf(element: Element): Node[] {
  if (element instanceof HTMLSlotElement) return element.assignedNodes({ flatten: true });
  if (element.matches('details:not([open])'))
    return [...element.querySelectorAll(':scope > summary')];
  if (element.matches('textarea, canvas, video, audio, iframe')) return [];
  return [...(element.shadowRoot ?? element).childNodes];
}

function roleOf(element: Element): string | null {
  if (element.matches('img[alt=""], section:not([role], [aria-label], [aria-labelledby])'))
    return null;
  const role = getRole(element);
  if (role && !PLAIN.has(role)) return role;
  if (element.matches('input, [contenteditable=""], [contenteditable="true"]')) return 'textbox';
  if (element.matches('canvas, video, audio, iframe')) return element.localName;
  // Pages often make a plain element clickable, and only its cursor shows that.
  const pointing = (each: Element | null): boolean =>
    each !== null && getComputedStyle(each).cursor === 'pointer';
  const isClickable = pointing(element) && !pointing(element.parentElement);
  return isClickable || element.hasAttribute('onclick') ? 'clickable' : null;
}

function factsOf(element: Element): string[] {
  const facts = STATES.filter((state) => element.getAttribute(`aria-${state}`) === 'true');
  if (element.matches(':checked')) facts.push(element.matches('option') ? 'selected' : 'checked');
  if (isDisabled(element)) facts.push('disabled');
  if (element instanceof HTMLAnchorElement) facts.push(`to ${element.getAttribute('href') ?? ''}`);
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isField && element.value && !/checkbox|radio|submit|button|reset/.test(element.type))
    facts.push(element.type === 'password' ? 'filled' : `value ${JSON.stringify(element.value)}`);
  return facts;
}

/** Joins the runs of text that share a line, and drops those that are blank. */
function joinText(items: readonly Item[]): (Branch | string)[] {
  const joined: (Branch | string)[] = [];
  let text = '';
  for (const item of [...items, null]) {
    if (typeof item === 'string') {
      text += item;
      continue;
    }
    if (text.trim()) joined.push(text.replace(/\s+/g, ' ').trim());
    if (item) joined.push(item);
    text = '';
  }
  return joined;
}

function linesOf(items: readonly Item[], indent: string): string[] {
  return joinText(items).flatMap((item) => {
    if (typeof item === 'string') return [clip(indent + JSON.stringify(item))];
    const [only, ...others] = joinText(item.children);
    if (typeof only === 'string' && others.length === 0)
      return [clip(`${indent}${item.head}: ${only}`)];
    return [clip(indent + item.head), ...linesOf(item.children, `${indent}  `)];
  });
}

/** The middle goes, since a reference may stand at the end. */
function clip(line: string): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  return `${line.slice(0, MAX_LINE_LENGTH - 40)}…${line.slice(-40)}`;
}
