import { heavy, touches, when, type Program } from '../effects';
import { listed, readArguments } from '../options';
import { isStream } from '../places';

/** A program that reads the files that it is given. Each list names options that take a value. */
interface Reader {
  /** The value is text. */
  readonly values?: string;
  /** The value is a file to read. */
  readonly files?: string;
  /** The value is a file to write. */
  readonly writes?: string;
  /** The value is a program to run. */
  readonly helpers?: string;
  /** The first operand is a pattern and not a file, unless one of these options is given. */
  readonly patternUnless?: string;
}

export function reader(traits: Reader): Program {
  const { values = '', files = '', writes = '', helpers = '', patternUnless } = traits;
  return (args, name) => {
    const given = readArguments(args, { values: `${values} ${files} ${writes} ${helpers}` });
    const hasPattern = patternUnless !== undefined && !given.hasExactly(patternUnless);
    // The value of an option that is not listed may be a file too.
    const named = given.options.filter((each) => !listed(values, each.name));
    const written = given.valuesOf(writes);
    return [
      ...when(
        given.has(writes) && !(written.length > 0 && written.every(isStream)),
        heavy(`${name} writes its output to a file.`),
      ),
      ...when(given.has(helpers), heavy(`${name} is told to run another program.`)),
      ...named.flatMap(({ value }) => value ?? []).map(touches),
      ...given.operands.slice(hasPattern ? 1 : 0).map(touches),
    ];
  };
}

const SEARCH_VALUES = `-e -m -A -B -C --regexp --max-count --context --after-context --before-context`;

export const grep = reader({
  values: `${SEARCH_VALUES} -d -D --include --exclude --exclude-dir --label`,
  files: '-f --file --exclude-from',
  patternUnless: '-e -f --regexp --file',
});

export const rg = reader({
  values: `${SEARCH_VALUES} -g -t -T -r -j -d -E -M --glob --iglob --type --type-not --type-add
    --replace --max-depth --max-columns --max-filesize --color --colors --sort --sortr --encoding
    --threads --engine --pre-glob --path-separator --context-separator`,
  files: '-f --file --ignore-file',
  helpers: '--pre --hostname-bin',
  patternUnless: '-e -f --regexp --file --files',
});

export const gitGrep = reader({
  values: `${SEARCH_VALUES} --max-depth --threads`,
  files: '-f',
  helpers: '-O --open-files-in-pager',
  patternUnless: '-e -f',
});

export const diff = reader({
  values: '-I -x -U -C -W -F -L --label --exclude --ignore-matching-lines',
  files: '-X --exclude-from --from-file --to-file',
});

export const sort = reader({
  values: '-k -t -S --key --field-separator',
  files: '-T --files0-from --random-source',
  writes: '-o --output',
  helpers: '--compress-program',
});

export const uniq: Program = (args) => {
  const values = '-f -s -w --skip-fields --skip-chars --check-chars';
  const { operands } = readArguments(args, { values });
  const [, output = '-'] = operands;
  const writes = output !== '-' && !isStream(output);
  return [...when(writes, heavy(`uniq writes to ${output}.`)), ...operands.map(touches)];
};

export const tee: Program = (args) =>
  readArguments(args)
    .operands.filter((path) => !isStream(path))
    .map((path) => heavy(`tee writes to ${path}.`));

const jqFiles = reader({
  values: '--indent',
  files: '-f -L --from-file',
  patternUnless: '-f --from-file',
});

/** Takes out what getopt cannot read: options with a name and a value, and `--args`. */
export const jq: Program = (args, name) => {
  const plain: string[] = [];
  const files: string[] = [];
  const rest = args.values();
  let isText = false;
  for (const arg of rest) {
    // The operands after it are text, but its options still count.
    isText ||= listed('--args --jsonargs', arg);
    if (listed('--arg --argjson --slurpfile --rawfile', arg)) {
      const [, value = ''] = [rest.next().value, rest.next().value];
      if (arg.endsWith('file')) files.push(value);
    } else if (!isText) {
      plain.push(arg);
    }
  }
  return [...files.map(touches), ...jqFiles(plain, name)];
};
