// How other agents spell the arguments of our tools. Models that were trained on those keep to them.
// The log holds a call as it was sent, so whatever reads a call's arguments reads them through here.
import { jsonIn } from '../../base/parsing';

/** What an argument's value is, where models send it in another form. An object is a list of such. */
type Kind = 'number' | 'boolean' | 'list' | Arguments;

interface Argument {
  /** Only names that mean exactly the same. `timeout` is in milliseconds for some, so it is none. */
  readonly synonyms?: readonly string[];
  readonly kind?: Kind;
  /** Other words for its values. */
  readonly values?: ReadonlyMap<unknown, string>;
  /** Whether the fields of its only item may stand in its place. */
  readonly mayBeFlat?: boolean;
}

type Arguments = Readonly<Record<string, Argument>>;
type Fields = Record<string, unknown>;

const WHY = { synonyms: ['explanation', 'description'] };
const NUMBER = { kind: 'number' } as const;
const FILE = { synonyms: ['file_path', 'filePath', 'filepath', 'absolute_path', 'target_file'] };
const FOLDER = { synonyms: ['dir_path', 'directory', 'target_directory'] };
const ENDS = { from: { synonyms: ['source'] }, to: { synonyms: ['destination'] } };
const ELEMENT = { synonyms: ['selector', 'ref'] };

export const SPELLINGS: Readonly<Record<string, Arguments>> = {
  read_file: {
    path: FILE,
    start_line: { ...NUMBER, synonyms: ['startLine'] },
    end_line: { ...NUMBER, synonyms: ['endLine'] },
    start_column: NUMBER,
  },
  read_files: { paths: { kind: 'list', synonyms: ['path', 'file_paths'] } },
  list_dir: { path: FOLDER },
  glob: { pattern: { synonyms: ['glob_pattern'] }, path: FOLDER },
  code_grep: {
    pattern: { synonyms: ['regex'] },
    path: FOLDER,
    glob: { synonyms: ['include', 'file_pattern'] },
    literal: { kind: 'boolean', synonyms: ['fixed_strings'] },
    ignore_case: { kind: 'boolean', synonyms: ['-i', 'ignoreCase', 'case_insensitive'] },
    mode: { synonyms: ['output_mode'], values: new Map([['files_with_matches', 'files']]) },
  },
  references: { path: FILE },
  check_errors: { path: FILE },
  write_file: { path: FILE, content: { synonyms: ['contents', 'file_text'] } },
  edit_file: {
    path: FILE,
    edits: {
      mayBeFlat: true,
      kind: {
        old: { synonyms: ['old_string', 'oldString', 'old_str', 'old_text', 'oldText'] },
        new: { synonyms: ['new_string', 'newString', 'new_str', 'new_text', 'newText'] },
        replace_all: { kind: 'boolean', synonyms: ['replaceAll'] },
      },
    },
  },
  create_dirs: { paths: { kind: 'list', synonyms: ['path', ...FOLDER.synonyms] } },
  move_path: ENDS,
  copy_path: ENDS,
  delete: { paths: { kind: 'list', synonyms: ['path', ...FILE.synonyms] } },
  run_command: {
    command: { synonyms: ['cmd'] },
    cwd: { synonyms: ['workdir', 'working_directory', ...FOLDER.synonyms] },
    timeout_s: { ...NUMBER, synonyms: ['timeout_seconds'] },
    background: { kind: 'boolean', synonyms: ['run_in_background', 'is_background'] },
  },
  browser: { element: ELEMENT, text: { synonyms: ['key', 'expression'] } },
  take_screenshot: { element: ELEMENT, full_page: { kind: 'boolean', synonyms: ['fullPage'] } },
  manage_todos: {
    todos: {
      kind: {
        text: { synonyms: ['content'] },
        status: { values: new Map([['completed', 'done']]) },
      },
    },
  },
  ask_user: {
    questions: {
      mayBeFlat: true,
      kind: { question: {}, choices: { kind: 'list', synonyms: ['options'] } },
    },
  },
  dispatch_subagents: { tasks: { kind: {} } },
  use_skill: { name: { synonyms: ['skill'] }, start_line: NUMBER },
  read_conversation_message: { offset: NUMBER },
  web_fetch: { offset: NUMBER },
};

/**
 * A call's arguments in our spelling. It drops nothing and guesses nothing: what the table does not
 * explain stays as it is, for the tool to refuse. So does a synonym beside the name that it stands for.
 */
export function respell<Input>(tool: string, input: Input): Input | Fields {
  const known = Object.hasOwn(SPELLINGS, tool) ? SPELLINGS[tool] : undefined;
  return known && isFields(input) ? respellFields(input, { why: WHY, ...known }) : input;
}

function respellFields(given: Fields, known: Arguments): Fields {
  const fields = new Map(Object.entries(given).filter(([, value]) => (value ?? null) !== null));
  function take(name: string): unknown {
    const value = fields.get(name);
    fields.delete(name);
    return value;
  }

  for (const [name, argument] of Object.entries(known)) {
    const written = namesOf(name, argument).find((each) => fields.has(each));
    const flat = itemNamesOf(argument).filter((each) => fields.has(each));
    if (written !== undefined) fields.set(name, coerce(take(written), argument));
    else if (flat.length > 0) {
      const item = Object.fromEntries(flat.map((each) => [each, take(each)]));
      fields.set(name, coerce(item, argument));
    }
  }
  return Object.fromEntries(fields);
}

function namesOf(name: string, { synonyms = [] }: Argument): string[] {
  return [name, ...synonyms];
}

function itemNamesOf({ kind, mayBeFlat }: Argument): string[] {
  if (!mayBeFlat || typeof kind !== 'object') return [];
  return Object.entries(kind).flatMap(([name, argument]) => namesOf(name, argument));
}

function coerce(given: unknown, { kind, values }: Argument): unknown {
  if (!kind) return values?.get(given) ?? given;
  const parsed = typeof given === 'string' ? jsonIn(given) : given;
  if (kind === 'number' || kind === 'boolean') return typeof parsed === kind ? parsed : given;
  // A path may look like JSON, as `[1]` and `404` do. A list that is broken must not pass for a path.
  const isPath = kind === 'list' && typeof given === 'string' && !/^\s*\[\s*["'\]]/.test(given);
  if (isPath) return [given];
  const items = isFields(parsed) ? [parsed] : parsed;
  if (!Array.isArray(items)) return given;
  return items.map((item: unknown) =>
    kind !== 'list' && isFields(item) ? respellFields(item, kind) : item,
  );
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
