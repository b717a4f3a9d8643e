// A job runs in a worker of its own, as it may outlive its line. So it cannot share the line's
// descriptors: it opens their files again, and the line passes its output on to their pipes.
import { serialize } from 'patched:just-bash';
import { onAbort } from '../../base/waiting';
import { borrowed, NO_BYTES, NULL_DEVICE, type Descriptor } from '../kernel/descriptors';
import { saveOpenFiles } from '../kernel/file-system';
import { callFor, passOutput } from '../kernel/host-call';
import type { Process } from '../kernel/process';
import { literalOf, wordOf, type Redirection, type ShellState, type Statement } from './syntax';

/** Gives the job's process id. `process` has what the job inherits. */
export async function startJob(
  process: Process,
  background: Statement,
  state: ShellState,
): Promise<number> {
  const { kernel, cwd, env } = process;
  const body = { ...background, background: false };
  // just-bash prints `2>&1` as `2>& 1`.
  const line = serialize({ type: 'Script', statements: [body] }).replace(/>& (?=\d)/g, '>&');
  const group = { type: 'Group' as const, body: [body], redirections: reopening(process) };
  const pipeline = { type: 'Pipeline' as const, commands: [group], negated: false };
  const fork = { statement: { ...body, pipelines: [pipeline], operators: [] }, state };

  const call = callFor(process);
  await saveOpenFiles(kernel.mounts);
  const pid = await kernel.host.startJob({ line, fork, cwd, env, stdin: NO_BYTES }, call);

  const kept = keptBy(body, process);
  const hold = (output: Descriptor): Descriptor =>
    (kept.has(output) ? output.duplicate?.() : null) ?? whileOpen(output);
  const outputs = new Map([
    [1, hold(process.stdout)],
    [2, hold(process.stderr)],
  ]);
  const stop = (): void => void kernel.host.cancel(call.id);
  onAbort(process.signal, stop);
  void passOutput(process.with({ descriptors: outputs }), call, stop).finally(() => {
    for (const output of outputs.values()) void output.close();
  });
  return pid;
}

/** An output that the job does not keep open. Its closing does not end the job. */
function whileOpen(output: Descriptor): Descriptor {
  return { ...borrowed(output), write: (bytes) => output.write(bytes).catch(() => undefined) };
}

/** The redirects that give a new shell the outputs of a process. As in POSIX, it gets no input. */
function reopening({ descriptors, kernel }: Process): Redirection[] {
  const paths = new Map<Descriptor, string | null>([[NULL_DEVICE, null]]);
  for (const file of kernel.mounts.openFiles) paths.set(file, file.path);
  const outputs = [...descriptors].filter(([fd]) => fd > 0).sort(([a], [b]) => a - b);
  return outputs.flatMap(([fd, descriptor]): Redirection[] => {
    const to = (operator: '>&' | '>>', target: string): Redirection[] => [
      { type: 'Redirection', fd, operator, target: wordOf(target) },
    ];
    const [first = fd] = outputs.find(([, other]) => other === descriptor) ?? [];
    if (first < fd) return to('>&', String(first));
    return paths.has(descriptor) ? to('>>', paths.get(descriptor) ?? '/dev/null') : [];
  });
}

/** The descriptors that a job does not redirect away. `$(server &> log & echo $!)` must not wait for it. */
function keptBy({ pipelines }: Statement, { descriptors }: Process): Set<Descriptor> {
  const [only, ...others] = pipelines;
  if (!only || others.length > 0) return new Set(descriptors.values());
  const kept = only.commands.flatMap(({ redirections }, index) => {
    const own = new Map(descriptors);
    if (index < only.commands.length - 1) own.delete(1);
    for (const { fd, operator, target } of redirections) {
      if (operator.startsWith('<') || target.type === 'HereDoc') continue;
      const word = literalOf(target) ?? '';
      const isCopy = operator === '>&' && /^(\d+|-)$/.test(word);
      const copied = isCopy ? own.get(Number(word)) : undefined;
      for (const number of operator.includes('&') && !isCopy ? [1, 2] : [fd ?? 1]) {
        own.set(number, copied ?? NULL_DEVICE);
      }
    }
    return [...own.values()];
  });
  return new Set(kept);
}
