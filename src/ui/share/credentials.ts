// The user's own keys and tokens, which no link may hold, wherever they were pasted.
import { z } from 'zod';
import { readStored, type KeyValues } from '../../base/stored';
import {
  fingerprintOf,
  fingerprintSchema,
  type Fingerprint,
} from '../../settings/private/fingerprints';
import type { SettingsStore } from '../../settings/store';
import type { Credentials } from '../../share/find-secrets';

const FINGERPRINTS = 'sandlark.fingerprints';
/** A shorter key could be guessed from its hash. */
const MIN_LENGTH = 8;

export function credentialsOf(settings: SettingsStore, lasting: KeyValues): Credentials {
  return { current: settings.secrets(), former: fingerprintsIn(lasting) };
}

/** A conversation outlasts a key that was emptied, replaced, or kept only for a tab. */
export function noteCredentials(settings: SettingsStore, lasting: KeyValues): void {
  function note(): void {
    const noted = fingerprintsIn(lasting);
    const added = [...new Set(settings.secrets())]
      .filter(({ length }) => length >= MIN_LENGTH)
      .map(fingerprintOf)
      .filter(({ hash }) => !noted.some((each) => each.hash === hash));
    if (added.length > 0) lasting.setItem(FINGERPRINTS, JSON.stringify([...noted, ...added]));
  }
  settings.subscribe(note);
  note();
}

function fingerprintsIn(lasting: KeyValues): Fingerprint[] {
  return readStored(lasting, FINGERPRINTS, z.array(fingerprintSchema)) ?? [];
}
