import { messageOf } from '../../base/errors';
import { Store } from '../page/store';
import { formatSize } from '../page/wording';
import { whyNotIsolated } from './isolation';

/** Each fact's value, by its name. */
export type Facts = Readonly<Record<string, string>>;

/**
 * What a bug report should say of this browser and host, filled in as it becomes known. It names no
 * project, endpoint or key. `offlineCopy` is `null` where the host has turned that off.
 */
export function factsAbout(release: string, offlineCopy: Promise<void> | null): Store<Facts> {
  const why = whyNotIsolated();
  const facts = new Store<Facts>({
    Release: release,
    Browser: navigator.userAgent,
    Cores: String(navigator.hardwareConcurrency),
    Isolated: why === null ? 'Yes' : `No. ${why}`,
    'Offline copy': offlineCopy ? 'Downloading…' : 'Turned off by the host',
    Storage: 'Measuring…',
  });
  void offlineCopy
    ?.then(
      () => 'Ready',
      (error: unknown) => `Not ready. ${isSecureContext ? messageOf(error) : 'It needs HTTPS.'}`,
    )
    .then((state) => facts.update({ 'Offline copy': state }));
  void storageUse()
    .catch(() => 'Unknown')
    .then((use) => facts.update({ Storage: use }));
  return facts;
}

async function storageUse(): Promise<string> {
  const { usage = 0, quota = 0 } = await navigator.storage.estimate();
  return `${formatSize(usage)} of ${formatSize(quota)} used`;
}
