import type { TurnOptions } from '../../session/content/message';
import type { Page } from '../page/page';

/** What a command can do with the message box. */
export interface CommandTarget extends Pick<Page, 'actions' | 'commands' | 'view'> {
  readonly send: (text: string, options?: Partial<TurnOptions>) => Promise<void>;
  readonly optimize: (text: string) => void;
}

export interface SlashCommand {
  readonly name: string;
  readonly description: string;
  /** Whether words can follow it. If not, picking it from the list runs it. */
  readonly takesText?: boolean;
  readonly run: (target: CommandTarget, text: string) => void | Promise<void>;
}

const INIT =
  'Study this project, then write or improve its AGENTS.md: how to install, build, test and lint it, how it is laid out, and the conventions that a newcomer would miss. Keep it under 60 lines, and state only what you checked.';

const REVIEW =
  'Review the changes made so far, without editing anything. List real defects first, each with its file, its line and a fix; then what the tests miss.';

function modeCommand(name: string, option: keyof TurnOptions, description: string): SlashCommand {
  return {
    name,
    description,
    takesText: true,
    run: ({ send, view }, text) =>
      text ? send(text, { [option]: true }) : view.update({ [option]: !view.state[option] }),
  };
}

function promptCommand(name: string, prompt: string, description: string): SlashCommand {
  return {
    name,
    description,
    takesText: true,
    run: ({ send }, text) => send(`${prompt} ${text}`.trim()),
  };
}

export const SLASH_COMMANDS: readonly SlashCommand[] = [
  {
    name: 'new',
    description: 'Start a new conversation',
    run: ({ commands }) => commands.openConversation(null),
  },
  modeCommand('plan', 'plan', 'Plan a request, or switch Plan mode'),
  modeCommand('dry-run', 'dryRun', 'Try a request on a copy, or switch dry run'),
  {
    name: 'attempts',
    description: 'Try a request two to four ways at once',
    takesText: true,
    run: ({ view }, text) => view.update({ dialog: 'attempts', draft: text }),
  },
  {
    name: 'optimize',
    description: 'Critique and rewrite a request',
    takesText: true,
    run({ optimize }, text) {
      if (!text) throw new Error('Write the request to optimize after /optimize.');
      optimize(text);
    },
  },
  {
    name: 'btw',
    description: 'Ask a side question, which the turn never sees',
    takesText: true,
    run: async (target, text) => (await import('./Aside')).askAside(target, text),
  },
  promptCommand('init', INIT, 'Have the model write AGENTS.md'),
  promptCommand('review', REVIEW, 'Have the model review the changes'),
  {
    name: 'compact',
    description: 'Summarise the conversation, to free context',
    run: ({ commands }) => commands.compact(),
  },
  { name: 'stop', description: 'Stop the running turn', run: ({ commands }) => commands.stop() },
  {
    name: 'export',
    description: 'Download the project as a zip',
    run: ({ actions }) => actions.exportZip(),
  },
  {
    name: 'settings',
    description: 'Model, rules, memory and skills',
    run: ({ view }) => view.update({ settingsOpen: true }),
  },
  {
    name: 'help',
    description: 'List these commands',
    run: ({ view }) => view.update({ draft: '/' }),
  },
];
