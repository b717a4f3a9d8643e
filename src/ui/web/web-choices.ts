// The outside services as this browser keeps them. A stored format: add to it, never change it.
import { z } from 'zod';
import {
  NO_WEB_SETTINGS,
  webSettingsSchema,
  withoutSecrets,
  type WebSettings,
} from '../../settings/web';
import { readStored, type KeyValues } from '../page/stored';

const WEB = 'sandlark.web';

const storedSchema = z.object({
  version: z.literal(1),
  web: webSettingsSchema,
  remember: z.boolean(),
});

export interface KeptWeb {
  readonly web: WebSettings;
  /** Whether its keys and webhooks outlive the tab. */
  readonly remember: boolean;
}

export class WebChoices {
  constructor(
    private readonly lasting: KeyValues,
    private readonly thisTab: KeyValues,
  ) {}

  get kept(): KeptWeb {
    const stored =
      readStored(this.thisTab, WEB, storedSchema) ?? readStored(this.lasting, WEB, storedSchema);
    return { web: stored?.web ?? NO_WEB_SETTINGS, remember: stored?.remember ?? false };
  }

  keep({ web, remember }: KeptWeb): void {
    const json = (kept: WebSettings): string => JSON.stringify({ version: 1, web: kept, remember });
    this.lasting.setItem(WEB, json(remember ? web : withoutSecrets(web)));
    if (remember) this.thisTab.removeItem(WEB);
    else this.thisTab.setItem(WEB, json(web));
  }
}
