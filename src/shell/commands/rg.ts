// The real ripgrep. Its build cannot tell whether it has an input, nor see the folders above the one
// that it searches, so both are worked out here.
import picomatch from 'picomatch';
import { operandsOf, readCommandLine } from '../../base/command-line';
import type { Bytes } from '../../base/hash';
import { toBytes, toText } from '../../base/utf8';
import { isWithin, parentOf, PROJECT_ROOT, segmentsOf } from '../../fs/paths';
import { borrowed, pipeOf } from '../kernel/descriptors';
import { CommandError } from '../kernel/errors';
import type { Command, Process } from '../kernel/process';
import { dashed } from './options';
import { escapeRegex, requiredTexts } from './regex';

const WITH_VALUE = `A B C E M T d e f g j m r t after-context before-context color colors context
  context-separator dfa-size-limit encoding engine field-context-separator field-match-separator file
  generate glob hostname-bin hyperlink-format iglob ignore-file max-columns max-count max-depth maxdepth
  max-filesize path-separator pre pre-glob regexp regex-size-limit replace sort sortr threads type
  type-add type-clear type-not`.split(/\s+/);

/** With no option but these, a file in which nothing matches leaves no trace in the output. */
const NARROWABLE = new Set(
  `A B C F H I M N S T U c e g i l m n o q r s t u w x 0 . after-context before-context case-sensitive
  color column context count count-matches files-with-matches fixed-strings glob heading hidden iglob
  ignore-case line-number max-columns max-count multiline no-filename no-heading no-ignore
  no-line-number null only-matching quiet regexp replace smart-case sort type type-not vimgrep
  with-filename word-regexp`.split(/\s+/),
);

/** Paths that start with one of these are absolute. Its C library drops the slash of any other. */
const ROOTS = [PROJECT_ROOT, '/tmp', '/dev'];
const RULES_FOLDER = '/.rules';
const RULES_DESCRIPTOR = 255;

export const rg: Command = async (caller) => {
  const line = readCommandLine(caller.args, {
    valued: WITH_VALUE.map(dashed),
    // ripgrep reads `-e=text` as `-etext`.
    respell: (word) => word.replace(/^(-[^-ABCEMTdefgjmrt]*[ABCEMTdefgjmrt])=/, '$1'),
  });
  const operands = operandsOf(line);
  const options = line.parsed
    .filter(({ name }) => name !== '')
    .map(({ name, value = '' }) => [name.replace(/^--?/, ''), value] as const);
  const has = (...names: string[]): boolean => options.some(([name]) => names.includes(name));
  const takesPattern = !has('e', 'regexp', 'f', 'file', 'files', 'type-list');
  const paths = operands.slice(Number(takesPattern));
  if (paths.includes('')) throw new CommandError("'': No such file or directory", 2);
  const hasInput =
    caller.stdin !== caller.kernel.streams.stdin
      ? caller.stdin.kind !== 'device'
      : await hasBytes(caller);
  const readsInput =
    paths.length === 0 && hasInput && !has('files') && !options.some(([, it]) => it === '-');

  const folders: string[] = [];
  for (const path of paths.length > 0 || readsInput ? paths : ['.']) {
    const status = await caller.fs.find(path).catch(() => null);
    if (status?.kind === 'directory') folders.push(status.path);
  }
  const ignores =
    folders.length > 0 &&
    !has('u', 'unrestricted', 'no-ignore', 'no-ignore-vcs', 'no-ignore-parent');
  const isRepository = ignores && (await caller.fs.find(`${PROJECT_ROOT}/.git`)) !== null;
  const rules = ignores ? await rulesAbove(caller, folders, isRepository) : '';
  const outcome = { isAllRuledOut: false };
  // Its complaint that it searched no file is wrong if the index has kept the files from it.
  const write = async (bytes: Bytes): Promise<void> => {
    outcome.isAllRuledOut ||=
      process.fs.hasRuledOut && /No files were searched/.test(toText(bytes));
    if (!outcome.isAllRuledOut) await caller.stderr.write(bytes);
  };
  const descriptors = new Map(caller.descriptors)
    .set(2, { ...borrowed(caller.stderr), write })
    .set(RULES_DESCRIPTOR, pipeOf(toBytes(rules)));
  const process = caller.with({ descriptors });

  const patterns = takesPattern
    ? operands.slice(0, 1)
    : options.flatMap(([name, it]) => (/^(e|regexp)$/.test(name) ? [it] : []));
  const texts = requiredTexts(
    (has('F', 'fixed-strings') ? patterns.map(escapeRegex) : patterns).join('|'),
  );
  const isNarrowed = texts && folders.length > 0 && options.every(([name]) => NARROWABLE.has(name));
  const ignoresCase = has('i', 'ignore-case', 'S', 'smart-case');
  if (isNarrowed)
    for (const folder of folders) await process.fs.narrow(folder, { texts, ignoresCase });

  const added = [
    ...(rules ? [`--ignore-file=${RULES_FOLDER}/${RULES_DESCRIPTOR}`] : []),
    ...(isRepository ? ['--no-require-git'] : []),
  ];
  const roots = ROOTS.filter((root) =>
    caller.args.some((arg) => isWithin(arg.replace(/^-.*=/, ''), root)),
  );
  const exitCode = await process.kernel.wasm.run(process, {
    argv: ['rg', ...added, ...caller.args, ...(readsInput ? ['-'] : [])],
    preopens: {
      '.': caller.cwd,
      [RULES_FOLDER]: '/dev/fd',
      ...Object.fromEntries(roots.map((it) => [it, it])),
    },
  });
  return exitCode === 2 && outcome.isAllRuledOut ? 1 : exitCode;
};

async function hasBytes({ stdin }: Process): Promise<boolean> {
  const first = await stdin.read(1);
  stdin.unread(first);
  return first.length > 0;
}

/** The ignore files of the folders above those searched, as one file for the working folder. */
async function rulesAbove(
  { fs }: Process,
  folders: readonly string[],
  isRepository: boolean,
): Promise<string> {
  const cwd = (await fs.status('.')).path;
  const above = new Set<string>();
  for (const folder of folders) {
    for (let it = parentOf(folder); isWithin(it, PROJECT_ROOT); it = parentOf(it)) above.add(it);
  }
  // Packages are no part of a project, whether or not it is a repository.
  const rules = isRepository ? [] : ['node_modules/'];
  for (const folder of [...above].sort()) {
    for (const name of [...(isRepository ? ['.gitignore'] : []), '.ignore', '.rgignore']) {
      const text = await fs.read(`${folder}/${name}`).then(toText, () => '');
      rules.push(...text.split(/\r?\n/).flatMap((rule) => rebased(rule, folder, cwd) ?? []));
    }
  }
  return rules.map((rule) => `${rule}\n`).join('');
}

/** A rule of the ignore file in `folder`, as it reads from `cwd`. `null` if it has no bearing there. */
function rebased(rule: string, folder: string, cwd: string): string | null {
  const [, negation = '', pattern = ''] = /^(!?)(.*)/.exec(rule) ?? [];
  if (pattern === '' || rule.startsWith('#')) return null;
  const isAnchored = /\/./.test(pattern);
  if (isWithin(folder, cwd)) {
    if (folder === cwd && !isAnchored) return rule;
    return `${negation}${folder.slice(cwd.length)}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  }
  if (!isAnchored) return rule;
  const segments = pattern.replace(/^\//, '').split('/');
  for (const name of segmentsOf(cwd.slice(folder.length))) {
    if (segments[0] === '**') break;
    const segment = segments.shift();
    if (!segment || !picomatch.isMatch(name, segment, { dot: true })) return null;
  }
  return segments[0] ? `${negation}/${segments.join('/')}` : null;
}
