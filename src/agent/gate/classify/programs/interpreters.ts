import { critical, heavy, script, when, type Claim, type Program } from '../effects';
import { listed, readArguments } from '../options';
import { isStream } from '../places';
import { packageManager } from './packages';

interface Interpreter {
  /** Options that give code on the command line. */
  readonly code: string;
  /** Options that take a value, in the next argument or only attached. */
  readonly values?: string;
  readonly attached?: string;
  /** Options with which it needs no script, and so does not fall back on its input. */
  readonly standalone?: string;
}

/** Running `path`. With no script, an interpreter runs whatever it is fed. */
export function scriptFile(path: string | undefined, name: string): Claim {
  return path === undefined || path === '-' || isStream(path) || path.startsWith('/proc/')
    ? critical(`${name} runs code from its input.`)
    : heavy(`${name} runs ${path}.`);
}

const inline = (name: string): Claim => critical(`${name} runs code given on the command line.`);

function interpreter({ code, values = '', attached = '', standalone = '' }: Interpreter): Program {
  return (args, name) => {
    const { options, operands, hasExactly } = readArguments(args, {
      values,
      attached,
      ordered: true,
    });
    for (const option of options) {
      if (listed(code, option.name) || option.value?.startsWith('data:')) return [inline(name)];
      // What follows a module's name belongs to the module.
      if (option.name === '-m' && listed(standalone, '-m')) break;
    }
    const needsNoScript = hasExactly(`${standalone} --version --help`);
    return [needsNoScript ? heavy(`${name} can run any code.`) : scriptFile(operands[0], name)];
  };
}

/** A variable on its command line is code as soon as it calls a function or the shell. */
export const make: Program = (args, name) => {
  const { operands, valuesOf } = readArguments(args, {
    values: '-f -C -E --file --makefile --directory --eval',
  });
  if (valuesOf('-E --eval').length > 0 || operands.some((it) => /!=|=.*[$;&|`\n]|SHELL/s.test(it)))
    return [inline(name)];
  const files = valuesOf('-f --file --makefile');
  return (files.length > 0 ? files : ['its Makefile']).map((file) => scriptFile(file, name));
};

export const node = interpreter({
  code: '-e -p --eval --print',
  values: `-r -C --require --import --loader --experimental-loader --conditions --input-type
    --env-file --env-file-if-exists --title --watch-path --inspect-port --disable-warning --run
    --unhandled-rejections --max-old-space-size --stack-size --test-reporter --test-name-pattern
    --test-reporter-destination --test-concurrency --test-timeout --tsconfig --project`,
  standalone: '-v -h --test --run --v8-options',
});

export const nodeWithSubcommands: Program = (args, name) => [
  ...when(listed('eval repl exec', args[0] ?? ''), inline(name)),
  ...node(args[0] === 'run' ? args.slice(1) : args, name),
  ...packageManager(args, name),
];

export const python = interpreter({ code: '-c', values: '-m -W -X', standalone: '-m -V -h' });
export const php = interpreter({ code: '-r -R -B -E', values: '-d -c', standalone: '-v -h -S' });

export const perl = interpreter({
  code: '-e -E',
  values: '-I',
  attached: '-M -m -i -F -x',
  standalone: '-v -V -h',
});

export const ruby = interpreter({
  code: '-e',
  values: '-I -r -C -E',
  attached: '-i -F -x',
  standalone: '-v -h',
});

export const shell: Program = (args, name) => {
  // `+x` turns off what `-x` turns on, and is read the same way.
  const { operands, hasExactly } = readArguments(
    args.map((arg) => arg.replace(/^\+(?=[a-zA-Z]+$)/, '-')),
    { values: '-o -O --rcfile --init-file', ordered: true },
  );
  if (hasExactly('-c --command')) return [inline(name), script(operands[0] ?? '')];
  if (hasExactly('--version --help')) return [heavy(`${name} can run any code.`)];
  return [scriptFile(hasExactly('-s') ? undefined : operands[0], name)];
};
