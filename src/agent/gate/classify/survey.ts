import { isWithin, nameOf } from '../../../fs/paths';
import { isComputed, shown } from './computed';
import { critical, heavy, type Claim, type Effect } from './effects';
import { folderAt, isInProject, isStream, resolvePlace } from './places';
import { programNamed } from './programs';

const CHOOSE_CODE = [
  /^(PATH|CDPATH|HOME|SHELL|ENV|BASH_ENV|BASH_CMDS|BASH_ALIASES|PROMPT_COMMAND|PS4|XDG_CONFIG_\w+)$/,
  /^(PAGER|EDITOR|VISUAL|LESSOPEN|LESSCLOSE|SSH_ASKPASS|RIPGREP_CONFIG_PATH|AWKPATH|AWKLIBPATH)$/,
  /^(LD|DYLD)_/,
  /^NODE_(OPTIONS|PATH)$/,
  /^(PYTHON(PATH|HOME|STARTUP)|PERL5?(OPT|LIB)|RUBY(OPT|LIB))$/,
  /^(CC|CXX|RUSTC\w*|RUSTDOC\w*|RUSTFLAGS|RUSTUP_\w+|CARGO_(HOME|\w*(RUNNER|LINKER|RUSTC|FLAGS)\w*))$/,
  // Git and npm have too many such settings to list, so the harmless ones are listed instead.
  /^GIT_(?!(AUTHOR|COMMITTER)_|TERMINAL_PROMPT$|OPTIONAL_LOCKS$|\w+_PATHSPECS$)/,
  /^npm_config_(?!(loglevel|color|progress|fund|audit|update_notifier)$)/i,
];

/** Far beyond any honest line. They end a function that calls itself, and bound the time taken. */
const MAX_DEPTH = 40;
const MAX_STEPS = 5000;

const JOB_LOGS = 'tmp/jobs';
const VARIABLE_NAME = /^[A-Za-z_]\w*/;
const GLOB = /[*?(]|\[./;

/** Gathers the effects of commands, following wrappers and keeping track of the working folder. */
export class Survey {
  readonly effects: Effect[] = [];
  folder: string;
  private previousFolder: string;
  private depth = 0;
  private steps = 0;

  /** `onScript` is given shell code that a command holds as text, as `bash -c` does. */
  constructor(
    cwd: string,
    private readonly onScript: (text: string) => void,
  ) {
    this.folder = this.previousFolder = folderAt(cwd);
  }

  command(argv: readonly string[]): void {
    const [path, ...args] = argv;
    if (path === undefined) return;
    const name = nameOf(path);
    this.effects.push({ kind: 'command', argv: argv.map(shown) });
    if (isComputed(path) || GLOB.test(path)) {
      this.effects.push(critical('The name of the command is only known once the line runs.'));
    } else if (name !== path) {
      this.effects.push(heavy(`${path} is a file, and could hold any code.`));
    }
    this.nested(() => this.follow(programNamed(name)(args, name)));
  }

  follow(claims: readonly Claim[]): void {
    for (const claim of claims) {
      switch (claim.kind) {
        case 'path':
          this.reach(claim.path);
          break;
        case 'cd':
          this.enter(claim.path);
          break;
        case 'sets':
          this.sets(claim.name);
          break;
        case 'runs':
          this.command(claim.argv);
          break;
        case 'script':
          this.apart(() => this.onScript(claim.text));
          break;
        case 'within':
          this.apart(() => {
            this.enter(claim.folder);
            this.follow(claim.claims);
          });
          break;
        default:
          this.effects.push(claim);
      }
    }
  }

  reads(word: string): void {
    const name = VARIABLE_NAME.exec(word)?.[0];
    if (name) this.effects.push({ kind: 'variable', name });
  }

  /** `word` starts with the variable's name, as `a`, `a[1]` and `a=1` do. */
  sets(word: string): void {
    this.reads(word);
    const name = VARIABLE_NAME.exec(word)?.[0] ?? '';
    if (choosesCode(name)) this.effects.push(heavy(`Setting ${name} can change what code runs.`));
    if (isComputed(word.charAt(name.length))) {
      this.effects.push(heavy('It sets a variable whose name is only known once the line runs.'));
    }
  }

  /** Surveys a subshell, whose `cd` ends with it. */
  apart(visit: () => void): void {
    const { folder, previousFolder } = this;
    this.nested(visit);
    Object.assign(this, { folder, previousFolder });
  }

  nested(visit: () => void): void {
    if (++this.depth > MAX_DEPTH || ++this.steps > MAX_STEPS) throw new RangeError('Too complex');
    try {
      visit();
    } finally {
      this.depth--;
    }
  }

  private reach(path: string): void {
    const place = resolvePlace(this.folder, path);
    if (isStream(path) || isInProject(place) || isWithin(place, JOB_LOGS)) return;
    this.effects.push(heavy(`${path} is outside the project.`));
  }

  private enter(path: string): void {
    if (path !== '-') this.reach(path);
    const next = path === '-' ? this.previousFolder : resolvePlace(this.folder, path);
    this.previousFolder = this.folder;
    this.folder = next;
  }
}

/** Whether setting this variable can change which code a later command runs. */
function choosesCode(name: string): boolean {
  return CHOOSE_CODE.some((pattern) => pattern.test(name));
}
