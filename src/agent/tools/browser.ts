import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import type { Browser, BrowserAction, BrowserReport } from '../../preview/browser';
import { modesThatRun } from '../gate/modes';
import { note } from './file-content';
import { defineTool, type ToolContext } from './tool';

/** Of the page that comes with each action's result. `read` gives it all. */
const GLANCE_LINES = 80;
const MAX_NEW_MESSAGES = 5;

const browserSchema = z.object({
  action: z.enum(['navigate', 'read', 'console', 'click', 'type', 'press', 'wait']),
  url: z.string().optional(),
  element: z.string().optional(),
  text: z.string().optional(),
});

export const browser = defineTool({
  name: 'browser',
  description:
    "Use the project's app in the preview. url: localhost:PORT/path, or an HTML file. element: a ref such as e7, or a CSS selector. text: to type, the key to press, or to wait for.",
  class: 'read',
  keepsOrder: true,
  schema: browserSchema,
  async prepare(input, context) {
    const action = actionOf(input);
    const act = async (chosen: BrowserAction, signal = context.signal): Promise<Section[]> =>
      present(await context.browser(chosen, signal), input.action);
    if (action.action !== 'navigate') return { kind: 'read', read: () => act(action) };

    const locating = context.browser({ action: 'locate', url: action.url }, context.signal);
    const { address, hasNetwork } = await locating;
    // A bare path means the port that is shown, which may be another by the time that it opens.
    const located = { ...action, url: address };
    if (!hasNetwork) return { kind: 'read', read: () => act(located) };
    return {
      kind: 'outside',
      target: `Open ${address} in the preview`,
      hosts: ['any host'],
      warnings: ['On WebContainer, a page can send what it can read of the project to any host.'],
      runsIn: modesThatRun({ class: 'shell', tier: 'heavy' }),
      send: async (signal) => ({ text: await act(located, signal) }),
    };
  },
});

export const takeScreenshot = defineTool({
  name: 'take_screenshot',
  description: 'See the page that browser has open.',
  class: 'read',
  keepsOrder: true,
  schema: z.object({ element: z.string().optional(), full_page: z.boolean().optional() }),
  prepare: ({ element, full_page: isFullPage = false }, context) => ({
    kind: 'read',
    async read() {
      await refuseSecretsOnPage(context, element);
      const action = { action: 'screenshot', element, isFullPage } as const;
      return present(await context.browser(action, context.signal), action.action);
    },
  }),
});

/** No mask reaches into a picture. */
async function refuseSecretsOnPage(context: ToolContext, element?: string): Promise<void> {
  const { files } = context.secrets;
  if (files.secrets.length === 0) return;
  const { tree = [] } = await context.browser({ action: 'read', element }, context.signal);
  const [match] = files.mask.matchesIn(tree.join('\n'));
  if (!match) return;
  throw new Error(
    `The page shows the value of ${match.secret.name}, which is hidden from you. Read the page, or set element to another part of it.`,
  );
}

/** The page would show none of a dry run's edits, and a click in it could change the real project. */
export const browserInDryRun: Browser = () =>
  Promise.reject(new Error('The preview shows the real project, so a dry run cannot use it.'));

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
    case 'click':
      return { action, element: needed('element') };
    case 'type':
      return { action, element: needed('element'), text: needed('text') };
    case 'press':
    case 'wait':
      return { action, element, text: needed('text') };
    default:
      return { action, element };
  }
}

function present(report: BrowserReport, action: BrowserAction['action']): Section[] {
  const { address, buildError, messages, tree, screenshot } = report;
  const sections = [note(`Page: ${address}`)];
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
