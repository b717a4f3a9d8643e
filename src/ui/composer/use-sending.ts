import { commandIn, type TypedCommand } from '../../session/content/mentions';
import type { OutgoingMessage, TurnOptions } from '../../session/content/message';
import { usePage } from '../page/context';
import { SLASH_COMMANDS, type CommandTarget } from './slash-commands';

/** Providers refuse a message with no text, and a conversation takes its title from it. */
const IMAGES_ONLY = 'See the attached.';

export interface Sending {
  /** Sends what the box holds, or runs it if it is a command. See `Commands.send` for `steers`. */
  readonly submit: (steers: boolean) => Promise<void>;
  /** One that is not taken goes back in the box. */
  readonly send: (message: OutgoingMessage) => Promise<void>;
  readonly putBack: (message: OutgoingMessage) => void;
}

export function useSending(optimize: CommandTarget['optimize']): Sending {
  const { actions, commands, view } = usePage();

  function putBack({ text, images, options }: OutgoingMessage): void {
    const { draft, images: others } = view.state;
    view.update({
      ...options,
      draft: draft ? `${text}\n${draft}` : text,
      images: [...images, ...others],
    });
  }

  async function send(message: OutgoingMessage, steers?: boolean): Promise<void> {
    const { text, options, images } = message;
    if (!(await actions.send(text, options, images, steers))) putBack(message);
  }

  function sendDraft(text: string, steers: boolean, options?: Partial<TurnOptions>): Promise<void> {
    const { plan, dryRun, images } = view.state;
    view.update({ images: [] });
    return send({ text, images, options: { plan, dryRun, ...options } }, steers);
  }

  async function run({ name, rest }: TypedCommand, text: string, steers: boolean): Promise<void> {
    const isSkill = (await commands.listSkills()).some((skill) => skill.name === name);
    const command = SLASH_COMMANDS.find((each) => each.name === name);
    // `/export is broken` and `/api gives a 404` are sentences.
    if (isSkill || (rest && !command?.takesText)) return sendDraft(text, steers);
    if (!command)
      throw new Error(`There is no command or skill named /${name}. Type / for the list.`);
    // A command's message is a request of its own, and so waits for a running turn to end.
    const queue: CommandTarget['send'] = (said, options) => sendDraft(said, false, options);
    return command.run({ actions, commands, view, optimize, send: queue }, rest);
  }

  async function submit(steers: boolean): Promise<void> {
    const text = view.state.draft.trim();
    const typed = commandIn(text);
    view.update({ draft: '' });
    if (!typed) return sendDraft(text || IMAGES_ONLY, steers);
    if (!(await actions.attempt(() => run(typed, text, steers))))
      view.update({ draft: text + view.state.draft });
  }
  return { submit, send, putBack };
}
