import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import type { BrowserAction, BrowserReport } from '../../preview/browser';
import type { Viewport } from '../../preview/state';
import { grantForClass } from '../gate/grants';
import { modesThatRun } from '../gate/rules';
import { note } from './file-content';
import { defineTool, type PendingCall } from './tool';

/** Of the page that comes with each action's result. `read` gives it all. */
const GLANCE_LINES = 80;
const MAX_NEW_MESSAGES = 5;
/** A dev server in a browser can take this long to open its port. */
const START_MS = 60_000;
/** Of a side of the page, in pixels. */
const [MIN_SIDE, MAX_SIDE] = [200, 4000];

const HAS_NETWORK = 'On WebContainer, a page can send what it can read of the project to any host.';

const browserSchema = z.object({
  action: z.enum([
    'navigate',
    'read',
    'console',
    'click',
    'hover',
    'type',
    'press',
    'wait',
    'resize',
    'evaluate',
  ]),
  url: z.string().optional(),
  element: z.string().optional(),
  text: z.string().optional(),
});

export const browser = defineTool({
  name: 'browser',
  description:
    "Use the project's app in the preview. url: localhost:PORT/path, or an HTML file. element: a ref such as e7, or a CSS selector. text: to type, press, wait for or evaluate, or a size: 390x844.",
  class: 'read',
  keepsOrder: true,
  schema: browserSchema,
  async prepare(input, call) {
    const action = actionOf(input);
    const act = async (chosen: BrowserAction, signal = call.turn.signal): Promise<Section[]> =>
      present(await call.browser(chosen, signal), input.action);
    if (action.action !== 'navigate' && action.action !== 'evaluate') {
      return { kind: 'read', read: () => act(action) };
    }

    const url = action.action === 'navigate' ? action.url : '';
    const { address, hasNetwork } = await call.browser({ action: 'locate', url }, call.turn.signal);
    const reach = hasNetwork ? { hosts: ['any host'], warnings: [HAS_NETWORK] } : { hosts: [] };
    if (action.action === 'evaluate') {
      return {
        kind: 'outside',
        runsCode: true,
        target: 'Run a script in the previewed page',
        payload: action.text,
        ...reach,
        grant: grantForClass({ class: 'shell', tool: 'browser' }),
        send: async (signal) => ({ text: await act(action, signal) }),
      };
    }
    // A bare path means the port that is shown, which may be another by the time that it opens.
    const open = async (signal = call.turn.signal): Promise<Section[]> =>
      present(await navigate(address, call, signal), action.action);
    if (!hasNetwork) return { kind: 'read', read: open };
    return {
      kind: 'outside',
      target: `Open ${address} in the preview`,
      ...reach,
      runsIn: modesThatRun({ class: 'shell', tier: 'heavy' }),
      send: async (signal) => ({ text: await open(signal) }),
    };
  },
});

/** A closed port is waited for only while something that could open it is starting. */
async function navigate(
  url: string,
  call: PendingCall,
  signal: AbortSignal,
): Promise<BrowserReport> {
  const deadline = performance.now() + START_MS;
  for (;;) {
    const isExpected = call.mounts.isStarting && performance.now() < deadline;
    const report = await call.browser({ action: 'navigate', url, isExpected }, signal);
    if (!report.isOffline) return report;
  }
}

export const takeScreenshot = defineTool({
  name: 'take_screenshot',
  description: 'See the page that browser has open.',
  class: 'read',
  keepsOrder: true,
  schema: z.object({ element: z.string().optional(), full_page: z.boolean().optional() }),
  prepare: ({ element, full_page: isFullPage = false }, call) => ({
    kind: 'read',
    async read() {
      await refuseSecretsOnPage(call, element);
      const action = { action: 'screenshot', element, isFullPage } as const;
      return present(await call.browser(action, call.turn.signal), action.action);
    },
  }),
});

/** No mask reaches into a picture. */
async function refuseSecretsOnPage(call: PendingCall, element?: string): Promise<void> {
  const { files } = call.turn.knowledge.secrets;
  if (files.secrets.length === 0) return;
  const { tree = [] } = await call.browser({ action: 'read', element }, call.turn.signal);
  const [match] = files.mask.matchesIn(tree.join('\n'));
  if (!match) return;
  throw new Error(
    `The page shows the value of ${match.secret.name}, which is hidden from you. Read the page, or set element to another part of it.`,
  );
}

/** The page would show none of a dry run's edits, and a click in it could change the real project. */
function actionOf(input: z.infer<typeof browserSchema>): BrowserAction {
  const { action, element } = input;
  function needed(name: 'url' | 'element' | 'text'): string {
    const value = input[name];
    // Typing nothing empties a field.
    if (value || (value === '' && action === 'type' && name === 'text')) return value;
    throw new Error(`Invalid arguments for browser: ${action} needs ${name}.`);
  }
  switch (action) {
    case 'navigate':
      return { action, url: needed('url') };
    case 'resize':
      return { action, viewport: viewportOf(needed('text')) };
    case 'click':
    case 'hover':
      return { action, element: needed('element') };
    case 'type':
      return { action, element: needed('element'), text: needed('text') };
    case 'press':
    case 'wait':
    case 'evaluate':
      return { action, element, text: needed('text') };
    default:
      return { action, element };
  }
}

function viewportOf(written: string): Viewport {
  const [, ...sides] = /^\s*(\d+)(?:px)?(?:\s*[x×,]\s*(\d+)(?:px)?)?\s*$/i.exec(written) ?? [];
  const lengths = sides.filter(Boolean).map(Number);
  const [width, height] = lengths;
  if (width && lengths.every((side) => side >= MIN_SIDE && side <= MAX_SIDE))
    return { width, height };
  throw new Error(
    `Invalid arguments for browser: resize needs text such as 390x844, each side from ${MIN_SIDE} to ${MAX_SIDE}.`,
  );
}

function present(report: BrowserReport, action: BrowserAction['action']): Section[] {
  const { address, buildError, messages, tree, screenshot, value } = report;
  const sections = [note(`Page: ${address || 'none yet'}`)];
  if (value !== undefined) sections.push(note(`Value: ${value}`));
  if (buildError !== null) sections.push(note(`Build error:\n${buildError}`));
  if (action === 'console') sections.push(wholeConsole(messages));
  else if (messages.length > 0) sections.push(newMessages(messages));
  if (tree) sections.push(treeSection(tree, action === 'read' ? Infinity : GLANCE_LINES));
  if (screenshot) {
    const { width, height, isCut, mediaType, data } = screenshot;
    const cut = isCut ? ' The rest is cut off: set element to see a part of it.' : '';
    sections.push({
      ...note(`Screenshot of ${width} × ${height} px.${cut}`),
      image: { mediaType, data },
    });
  }
  return sections;
}

function wholeConsole(messages: readonly string[]): Section {
  if (messages.length === 0) return note('The console is empty.');
  const lines = ['Console, newest first:', ...messages.toReversed()];
  return { lines, rest: () => 'Older messages are left out.' };
}

function newMessages(messages: readonly string[]): Section {
  const more = messages.length - MAX_NEW_MESSAGES;
  const rest = more > 0 ? [`[${more} more. Use console for all.]`] : [];
  const lines = ['New in the console:', ...messages.slice(0, MAX_NEW_MESSAGES), ...rest];
  return { lines, rest: () => 'Use console for all.' };
}

function treeSection(tree: readonly string[], limit: number): Section {
  if (tree.length === 0) return note('The page shows nothing.');
  const rest = tree.length > limit ? ['[Capped. Use read for the whole page.]'] : [];
  return { lines: [...tree.slice(0, limit), ...rest], rest: () => 'Set element to read a part.' };
}
