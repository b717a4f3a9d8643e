// How the output of a program or a job, which the host runs, reaches the shell's descriptors.
import { concatBytes } from '../../base/bytes';
import type { StreamName } from '../../runtime/port';
import type { HostCall } from '../interpreter/protocol';
import type { Descriptor } from './descriptors';
import { saveOpenFiles } from './file-system';
import type { Process } from './process';

let calls = 0;

export function callFor({ kernel, stdout, stderr }: Process): HostCall {
  const { streams } = kernel;
  const liveStream = (descriptor: Descriptor): StreamName | null =>
    descriptor === streams.stdout ? 'stdout' : descriptor === streams.stderr ? 'stderr' : null;
  return { id: calls++, route: { stdout: liveStream(stdout), stderr: liveStream(stderr) } };
}

/** Writes what the host hands back, until the call has ended. */
export async function passOutput(
  process: Process,
  { id, route }: HostCall,
  fail: (error: unknown) => void,
): Promise<void> {
  if (route.stdout && route.stderr) return;
  for (;;) {
    const printed = await process.kernel.host.takeOutput(id);
    if (printed.length === 0) return;
    // One write to each output, so that what the shell prints after `wait` cannot come between.
    const writes = [...new Set([process.stdout, process.stderr])].map((output) => {
      const chunks = printed.filter(([stream]) => process[stream] === output);
      return process.print(concatBytes(chunks.map(([, bytes]) => bytes)), output);
    });
    await Promise.all(writes).catch(fail);
    if (printed.some(([, bytes]) => bytes.length === 0))
      await saveOpenFiles(process.kernel.mounts).catch(fail);
  }
}
