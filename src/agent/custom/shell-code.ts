// The parts of a command that some program would run as code, however well they are quoted.
import { nameOf } from '../../fs/paths';
import { literalOf, type CommandNode, type SimpleCommand } from '../../shell/language/syntax';

/** They run or evaluate any of their arguments. */
const EVALUATORS = /^(eval|source|\.|let|declare|typeset|local|alias|unset|read)$/;
/** Each runs the command that follows its own options. */
const WRAPPERS = /^(command|env|exec|time|timeout|xargs)$/;
const WRAPPER_OPTION = /^(-|\d|\w+=|\{\}$)/;

/** Each takes code after these options or else, as code or as a file of it, its first operand. */
const INTERPRETERS: readonly (readonly [program: RegExp, option: RegExp])[] = [
  [/^(ba|z|da)?sh$/, /^-\w*c$/],
  [/^node$/, /^(-e|-p|-pe|--eval|--print)$/],
  [/^sed$/, /^(-\w*e|--expression)$/],
  [/^(awk|jq|yq)$/, /^-f$/],
  [/^npx$/, /^(-c|--call)$/],
];
/** Their options that take values, with how many. */
const VALUED = new Map(Object.entries({ '-v': 1, '-F': 1, '--arg': 2, '--argjson': 2 }));

/** The words that are a program's name or its code, and the input of one that has no other code. */
export function codeIn(command: SimpleCommand): unknown[] {
  const { words, readsCode } = analyse(command);
  return readsCode ? [words, command.redirections] : words;
}

/** The stages whose output a later one runs, as in `… | sh`. */
export function codePipedIn(stages: readonly CommandNode[]): CommandNode[] {
  const runner = stages.findLastIndex(
    (stage) => stage.type === 'SimpleCommand' && analyse(stage).readsCode,
  );
  return stages.slice(0, Math.max(runner, 0));
}

function analyse({ name, args }: SimpleCommand): { words: unknown[]; readsCode: boolean } {
  const all = [name, ...args];
  const texts = all.map((word) => literalOf(word) ?? '');
  const textAt = (index: number): string => texts[index] ?? '';

  let start = 0;
  while (WRAPPERS.test(nameOf(textAt(start)))) {
    do start++;
    while (WRAPPER_OPTION.test(textAt(start)));
  }
  const program = nameOf(textAt(start));
  if (EVALUATORS.test(program)) return { words: all, readsCode: false };
  const option = INTERPRETERS.find(([pattern]) => pattern.test(program))?.[1];
  if (!option) return { words: [all[start]], readsCode: false };

  const given = all.filter((_, index) => {
    const [flag = '', value] = textAt(index).split('=');
    const isJoined = value !== undefined && option.test(flag);
    return index > start && (isJoined || option.test(textAt(index - 1)));
  });
  if (given.length > 0) return { words: given, readsCode: false };

  let operand = start + 1;
  while (textAt(operand).startsWith('-')) operand += 1 + (VALUED.get(textAt(operand)) ?? 0);
  return { words: [all[operand]], readsCode: operand >= all.length };
}
