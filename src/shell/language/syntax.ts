// Names for just-bash's syntax tree and state, which its browser entry does not export.
import type { Bash } from 'just-bash/browser';

export type { InterpreterState as ShellState } from '../../../node_modules/just-bash/dist/interpreter/types';

export type ScriptNode = ReturnType<Bash['transform']>['ast'];
export type Statement = ScriptNode['statements'][number];
export type Pipeline = Statement['pipelines'][number];
export type CommandNode = Pipeline['commands'][number];
export type SimpleCommand = Extract<CommandNode, { type: 'SimpleCommand' }>;
export type Condition = Extract<CommandNode, { type: 'ConditionalCommand' }>['expression'];
export type Redirection = SimpleCommand['redirections'][number];
export type Word = SimpleCommand['args'][number];

export function wordOf(text: string): Word {
  return { type: 'Word', parts: [{ type: 'SingleQuoted', value: text }] };
}

/** A word's text, or `null` if that depends on an expansion. */
export function literalOf(word: Pick<Word, 'parts'> | null | undefined): string | null {
  const texts = word?.parts.map((part) => {
    if (part.type === 'DoubleQuoted') return literalOf(part);
    return 'value' in part ? part.value : null;
  });
  return !texts || texts.includes(null) ? null : texts.join('');
}
