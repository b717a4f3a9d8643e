import { toText } from '../../base/utf8';
import { CommandError, unsupported } from '../kernel/errors';
import type { Command } from '../kernel/process';
import { freshState, Shell } from './shell';

/** These change nothing here: there is no profile to read, and no prompt. */
const IDLE_OPTIONS = ['--login', '--noprofile', '--norc'];

/** `bash` and `sh`: a new shell, on a script from `-c`, from a file or from the input. */
export const bash: Command = async (process) => {
  const words = [...process.args];
  const settings: string[] = [];
  let letters = '';
  while (/^[-+]/.test(words[0] ?? '')) {
    const option = words.shift() ?? '';
    if (option === '--' || option === '-') break;
    if (IDLE_OPTIONS.includes(option)) continue;
    if (!/^[-+][aCcefilnosuvxE]+$/.test(option)) throw unsupported(`The option ${option}`);
    letters += option;
    const setting = option.replace(/[cils]/g, '');
    if (setting.length > 1) settings.push(setting);
    if (option.includes('o')) settings.push(words.shift() ?? '');
  }

  const isInline = letters.includes('c');
  const file = isInline || letters.includes('s') ? undefined : words.shift();
  const source = isInline ? words.shift() : toText(await process.read(file ?? '-', 127));
  if (source === undefined) throw new CommandError('-c: option requires an argument', 2);

  const state = freshState(process);
  state.env.set('0', (isInline ? words.shift() : file) ?? process.name);
  if (file !== undefined) [state.currentSource, state.sourceStack] = [file, [file]];
  const shell = new Shell(process.kernel, state, process);
  const { stderr, exitCode } = await shell.runCommand('set', [...settings, '--', ...words], [], '');
  if (exitCode !== 0) throw new CommandError(stderr.trimEnd(), 2);
  return shell.runSource(source);
};
