import { heavy, runs, touches, when, type Program } from '../effects';
import { listed, readArguments } from '../options';
import { python as interpreter, scriptFile } from './interpreters';
import { network } from './network';

const PIP_VALUES = '--python --proxy --log --cache-dir --timeout --retries --cert';

/** The subcommands that stay on the machine are listed, so that one which is unknown counts as online. */
export const pip: Program = (args, name) => {
  const [subcommand = ''] = readArguments(args, { values: PIP_VALUES, ordered: true }).operands;
  const isOffline =
    subcommand === '' || listed('list freeze show check uninstall help', subcommand);
  return [
    heavy(`${`${name} ${subcommand}`.trim()} can change the packages or run any code.`),
    ...when(
      !isOffline || args.some((arg) => listed('-o --outdated -u --uptodate', arg)),
      network(args),
    ),
  ];
};

const UV_VALUES = `-p -w --python --with --with-requirements --extra --group --package --project
  --directory --env-file --from --index --index-url --default-index`;

export const uv: Program = (args, name) => {
  const read = (words: readonly string[]): ReturnType<typeof readArguments> =>
    readArguments(words, { values: UV_VALUES, ordered: true });
  const [subcommand = '', ...rest] = name === 'uvx' ? ['run', ...args] : read(args).operands;
  if (subcommand === 'pip') return pip(rest, 'uv pip');
  const isOffline = subcommand === '' || listed('venv help version', subcommand);
  const own = [
    heavy(`uv ${subcommand} can change the project or run any code.`),
    ...when(!isOffline, network(args)),
  ];
  const isToolRun = subcommand === 'tool' && rest[0] === 'run';
  if (subcommand !== 'run' && !isToolRun) return own;
  const { operands, has } = read(isToolRun ? rest.slice(1) : rest);
  if (has('-m --module')) return [...own, runs(['python', '-m', ...operands])];
  const [first = '-'] = operands;
  return [
    ...own,
    first === '-' || first.endsWith('.py') ? scriptFile(first, 'uv') : runs(operands),
  ];
};

/** It runs no project code, so it is light unless it writes. Its settings can ask for fixes too, which the diff then shows. */
export const ruff: Program = (args) => {
  const { operands, has, valuesOf } = readArguments(args, {
    values:
      '-o --output-file --config --cache-dir --select --extend-select --ignore --exclude --extend-exclude --line-length --target-version --output-format',
  });
  const [subcommand = 'version', ...paths] = operands;
  const onlyReads =
    subcommand === 'format'
      ? has('--check --diff')
      : listed('check version', subcommand) && !has('--fix --fix-only --add-noqa --watch -w');
  return [
    ...when(
      !onlyReads || has('-o --output-file --cache-dir'),
      heavy(`ruff ${subcommand} changes files.`),
    ),
    ...[...paths, ...valuesOf('--config')].map(touches),
  ];
};

export const pytest: Program = (_args, name) => [heavy(`${name} runs the project's tests.`)];

/** Modules that are also programs. The rules and the gate see those as if they had been named. */
const TOOLS = 'pip uv pytest ruff';

export const python: Program = (args, name) => {
  const at = args.findIndex(
    (arg, index) => !/^-[^m]*$/.test(arg) && !listed('-W -X', args[index - 1] ?? ''),
  );
  const [, attached] = /^-[A-Za-z]*?m(.*)/.exec(args[at] ?? '') ?? [];
  const module =
    attached === undefined ? [] : [...(attached ? [attached] : []), ...args.slice(at + 1)];
  return [...interpreter(args, name), ...when(listed(TOOLS, module[0] ?? ''), runs(module))];
};
