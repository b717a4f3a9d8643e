import { assuming } from '../computed';
import { critical, heavy, runs, script, touches, when, within } from '../effects';
import type { Claim, Program } from '../effects';
import { listed, readArguments, type Arguments } from '../options';
import { network, scpHosts } from './network';
import { gitGrep, reader } from './readers';

/** Settings that only change how output looks. Any other may name a program. */
const COSMETIC_SETTING =
  /^(color\.|advice\.|column\.|user\.(name|email)=|core\.(quotepath|abbrev|autocrlf|filemode)\b|log\.(date|decorate)\b|status\.|diff\.(noprefix|renames|algorithm|context|mnemonicprefix)\b|grep\.)/i;

export const git: Program = (args) => {
  const { operands, has, valuesOf } = readArguments(args, {
    values: '-C -c --git-dir --work-tree --namespace --config-env --attr-source',
    ordered: true,
  });
  const [subcommand = '', ...rest] = operands;
  const name = `git ${subcommand}`.trim();
  const settings = valuesOf('-c');
  const choosesCode =
    has('--exec-path --config-env') || settings.some((setting) => !COSMETIC_SETTING.test(setting));
  const program = Object.entries(SUBCOMMANDS).find(([names]) => listed(names, subcommand))?.[1];
  const unguarded = settings.some((setting) => /^clean\.requireforce=/i.test(setting));
  return within(valuesOf('-C'), [
    ...(program ?? changes)(unguarded && subcommand === 'clean' ? ['-f', ...rest] : rest, name),
    ...when(choosesCode, heavy('A git setting on the command line can choose what code runs.')),
    ...settings.flatMap((setting) => /^alias\.[^=]*=!(.*)/s.exec(setting)?.[1] ?? []).map(script),
    ...valuesOf('--git-dir --work-tree').map(touches),
  ]);
};

const changes: Program = (_, name) => [heavy(`${name} can change the repository.`)];
const discards = (name: string): Claim => critical(`${name} discards uncommitted changes.`);

/** A subcommand that is light in its listing and getting forms only. */
function lightIf(values: string, isListing: (given: Arguments) => boolean): Program {
  return (args, name) => (isListing(readArguments(args, { values })) ? [] : changes(args, name));
}

/** A subcommand that is critical in the forms that overwrite working files. */
function criticalIf(values: string, overwrites: (given: Arguments) => boolean): Program {
  return (args, name) =>
    overwrites(readArguments(args, { values })) ? [discards(name)] : changes(args, name);
}

const history = reader({
  values: `-n -S -G -L -I --grep --author --committer --format --pretty --since --until --date
    --src-prefix --dst-prefix --line-prefix --word-diff-regex --exclude`,
  files: '-O --contents',
  writes: '--output',
});

const formatPatch: Program = (args, name) => {
  const { has, valuesOf } = readArguments(args, {
    values: '-o --output-directory --subject-prefix',
  });
  return [
    ...history(args, name),
    ...when(!has('--stdout'), heavy(`${name} writes its patches to files.`)),
    ...valuesOf('-o --output-directory').map(touches),
  ];
};

const online: Program = (args, name) => {
  const { operands } = readArguments(args, { values: '-b -o -c --branch --origin --depth' });
  return [heavy(`${name} uses the network.`), network(args, scpHosts(operands.slice(0, 1)))];
};

const push: Program = (args, name) => {
  const { operands, has } = readArguments(args, { values: '-o --push-option --repo' });
  const isForced =
    has('-f --force --force-with-lease --mirror') || operands.some((ref) => ref.startsWith('+'));
  return [
    ...when(isForced, critical('A forced push can overwrite history on the remote.')),
    ...online(args, name),
  ];
};

/** Only the repository can tell a branch from a file, so this goes by how each is usually named. */
const LOOKS_LIKE_PATH =
  /^[.:/]|[*?]|\/$|\.(?!x$)[a-z][a-z\d]*$|^(src|lib|app|public|packages)(\/|$)|(^|\/)([A-Z][a-z]+file|LICENSE|README)$/;

const checkout: Program = (args, name) => {
  const { operands, has } = readArguments(args, { values: '-b -B --orphan' });
  const overwrites =
    has('-f -p --force --patch --ours --theirs --pathspec-from-file') ||
    args.slice(0, -1).includes('--') ||
    operands.length > 1 ||
    (!has('-b -B -t --track --detach') && LOOKS_LIKE_PATH.test(assuming(operands[0] ?? '', '_')));
  return overwrites ? [discards(name)] : changes(args, name);
};

const REF_FILTERS = '--contains --no-contains --merged --no-merged --points-at';
const REF_VALUES = '--sort --format';

const branch = lightIf(REF_VALUES, ({ operands, has }) => {
  const edits = has(`-d -D -m -M -c -C -u -f -t --delete --move --copy --force --track
    --set-upstream-to --unset-upstream --edit-description`);
  return !edits && (operands.length === 0 || has(`-l --list ${REF_FILTERS}`));
});

const tag = lightIf(REF_VALUES, ({ operands, has }) => {
  const edits = has('-a -s -u -d -f -m -F --annotate --sign --delete --force --message --file');
  return !edits && (operands.length === 0 || has(`-l -n --list ${REF_FILTERS}`));
});

const stash: Program = ([action = '', ...rest], name) =>
  listed('list show', action) ? history(rest, name) : changes(rest, name);

const remote: Program = (args, name) => {
  const { operands, has } = readArguments(args);
  const [action = 'get-url'] = operands;
  const asksRemote = action === 'show' && operands.length > 1 && !has('-n');
  return [
    ...when(!listed('get-url show', action), ...changes(args, name)),
    ...when(asksRemote || listed('update prune', action) || has('-f'), network(args)),
  ];
};

const config: Program = (args, name) => {
  const { operands, has, valuesOf } = readArguments(args, {
    values: '-f -t --file --type --default --blob',
  });
  const [first = ''] = operands;
  const edits = has(`-e --edit --add --unset --unset-all --replace-all --rename-section
    --remove-section`);
  const gets =
    has('-l --list --get --get-all --get-regexp --get-urlmatch') ||
    listed('get list', first) ||
    (operands.length === 1 && first !== 'edit');
  return [...when(edits || !gets, ...changes(args, name)), ...valuesOf('-f --file').map(touches)];
};

const rebase: Program = (args, name) => [
  ...changes(args, name),
  ...readArguments(args, { values: '-x --exec' }).valuesOf('-x --exec').map(script),
];

const bisect: Program = ([action, ...rest], name) => [
  ...changes(rest, name),
  ...when(action === 'run', runs(rest)),
];

const submodule: Program = (args, name) => {
  const [action = '', ...rest] = readArguments(args, { ordered: true }).operands;
  const code = readArguments(rest, { ordered: true }).operands.join(' ');
  return [
    ...changes(args, name),
    ...when(action === 'foreach', script(code)),
    ...when(listed('add update', action), network(rest, scpHosts(rest))),
  ];
};

const SUBCOMMANDS: Readonly<Record<string, Program>> = {
  'status diff log show blame rev-parse rev-list merge-base shortlog': history,
  'describe check-ignore': reader({ values: '--match --exclude --abbrev' }),
  'format-patch': formatPatch,
  'ls-files': reader({ values: '-x --exclude --format', files: '-X --exclude-from' }),
  grep: gitGrep,
  branch,
  tag,
  stash,
  remote,
  config,
  'fetch pull clone ls-remote': online,
  push,
  checkout,
  rebase,
  bisect,
  submodule,
  reset: criticalIf('', ({ has }) => has('--hard')),
  'clean checkout-index': criticalIf('-e --exclude', ({ has }) => has('-f --force')),
  switch: criticalIf('-c -C --create --force-create', ({ hasExactly }) =>
    hasExactly('-f --force --discard-changes'),
  ),
  restore: criticalIf('-s --source', ({ has }) => has('-W --worktree') || !has('-S --staged')),
};
