import { HOME } from '../abi';
import type { System } from '../process/system';
import { noop } from '../process/values';

export const USER_ID = 1000;
/** About what a tab may use. */
export const MEMORY_BYTES = 2 ** 32;

/** Test runners start a worker for each core, and each of those takes much of a tab's memory. */
const CORES = Math.min(navigator.hardwareConcurrency, 4);
const NO_MAC = '00:00:00:00:00:00';

export function osBinding({ node }: System): object {
  return {
    isBigEndian: false,
    getOSInformation: () => ['Linux', '#1 Sandlark', '6.1.0', 'x86_64'],
    getHostname: () => 'sandlark',
    getHomeDirectory: () => node.process.env.HOME ?? HOME,
    getAvailableParallelism: () => CORES,
    getCPUs: () => Array.from({ length: CORES }, () => ['Virtual', 0, 0, 0, 0, 0, 0]).flat(),
    getTotalMem: () => MEMORY_BYTES,
    getFreeMem: () => MEMORY_BYTES,
    getLoadAvg: noop,
    getUptime: () => performance.now() / 1000,
    getPriority: () => 0,
    setPriority: () => 0,
    getUserInfo: () => ({
      uid: USER_ID,
      gid: USER_ID,
      username: 'user',
      homedir: HOME,
      shell: '/bin/sh',
    }),
    getInterfaceAddresses: () => [
      ...['lo', '127.0.0.1', '255.0.0.0', 'IPv4', NO_MAC, true, -1],
      ...['lo', '::1', 'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff', 'IPv6', NO_MAC, true, 0],
    ],
  };
}
