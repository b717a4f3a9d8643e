// The user's own keys and tokens, which no link may hold, wherever they were pasted.
import { z } from 'zod';
import {
  fingerprintOf,
  fingerprintSchema,
  type Fingerprint,
} from '../../settings/private/fingerprints';
import { toolCredentials } from '../../settings/tool-credentials';
import { secretsOf } from '../../settings/web';
import type { Credentials } from '../../share/find-secrets';
import { readStored, type KeyValues } from '../page/stored';
import type { Choices } from '../settings/choices';

const FINGERPRINTS = 'sandlark.fingerprints';
/** A shorter key could be guessed from its hash. */
const MIN_LENGTH = 8;

export function credentialsOf(choices: Choices, lasting: KeyValues): Credentials {
  return { current: currentIn(choices), former: fingerprintsIn(lasting) };
}

/** A conversation outlasts a key that was emptied, replaced, or kept only for a tab. */
export function noteCredentials(choices: Choices, lasting: KeyValues): void {
  function note(): void {
    const noted = fingerprintsIn(lasting);
    const added = [...new Set(currentIn(choices))]
      .filter(({ length }) => length >= MIN_LENGTH)
      .map(fingerprintOf)
      .filter(({ hash }) => !noted.some((each) => each.hash === hash));
    if (added.length > 0) lasting.setItem(FINGERPRINTS, JSON.stringify([...noted, ...added]));
  }
  // Saving Settings stores the keys and the preferences one after the other.
  choices.subscribe(() => queueMicrotask(note));
  choices.git.subscribe(note);
  note();
}

function fingerprintsIn(lasting: KeyValues): Fingerprint[] {
  return readStored(lasting, FINGERPRINTS, z.array(fingerprintSchema)) ?? [];
}

function currentIn({ services, keys, git, settings }: Choices): string[] {
  // A token may be kept as `user:token`.
  const tokens = Object.values(git.state.tokens).map((token) => token.replace(/^[^:]*:/, ''));
  return [
    ...keys.all().map(({ value }) => value),
    ...tokens,
    ...secretsOf(services.kept.web),
    ...toolCredentials(settings),
  ];
}
