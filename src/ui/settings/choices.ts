// What the user has chosen, as this browser keeps it. Stored formats: add to them, never change them.
import { z } from 'zod';
import {
  preferencesSchema,
  resolveSettings,
  type HostConfig,
  type Preferences,
  type Settings,
} from '../../settings/settings';
import { GitChoices } from '../git/git-choices';
import { Keys } from '../models/keys';
import { Store } from '../page/store';
import { readStored, type KeyValues } from '../page/stored';
import { WebChoices } from '../web/web-choices';

const PREFERENCES = 'sandlark.preferences';

const storedPreferences = z.object({ version: z.literal(1), preferences: preferencesSchema });

interface ChoicesState {
  readonly preferences: Preferences;
  /** The base URL that a login has just given a key for, until Settings are saved. */
  readonly loggedInTo: string | null;
}

export class Choices extends Store<ChoicesState> {
  readonly git: GitChoices;
  readonly keys: Keys;
  readonly services: WebChoices;

  constructor(
    readonly host: HostConfig,
    private readonly lasting: KeyValues,
    thisTab: KeyValues,
  ) {
    super({ preferences: readPreferences(lasting), loggedInTo: null });
    this.keys = new Keys(lasting, thisTab);
    this.services = new WebChoices(lasting, thisTab);
    this.git = new GitChoices(host.gitProxy, lasting, thisTab);
  }

  get settings(): Settings {
    const { preferences } = this.state;
    const model = preferences.model ?? this.host.model;
    const key = model && this.keys.find(model.baseUrl);
    return {
      ...resolveSettings(this.host, preferences, key?.value ?? ''),
      web: this.services.kept.web,
    };
  }

  /** Only the fields that change are stored, so that what another tab has chosen since is kept. */
  prefer(fields: Partial<Preferences>): void {
    const before = this.state.preferences;
    const changed = Object.entries(fields).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(Reflect.get(before, name)),
    );
    this.update({ preferences: { ...before, ...fields } });
    const preferences = { ...readPreferences(this.lasting), ...Object.fromEntries(changed) };
    this.lasting.setItem(PREFERENCES, JSON.stringify({ version: 1, preferences }));
  }
}

function readPreferences(storage: KeyValues): Preferences {
  const stored = readStored(storage, PREFERENCES, storedPreferences);
  return stored?.preferences ?? preferencesSchema.parse({});
}
