// The values of the Turns section, and how they become the user's choices.
import { DEFAULT_STEP_LIMIT, type HostConfig, type Settings } from '../../settings/settings';

export interface TurnsDraft {
  readonly verify: boolean;
  readonly verifyCommand: string;
  readonly stepLimit: string;
}

type TurnChoices = Pick<Settings, keyof TurnsDraft>;

export function turnsDraftOf({ verify, verifyCommand, stepLimit }: TurnChoices): TurnsDraft {
  return {
    verify: verify ?? true,
    verifyCommand: verifyCommand ?? '',
    stepLimit: String(stepLimit ?? DEFAULT_STEP_LIMIT),
  };
}

export function turnsFault({ stepLimit }: TurnsDraft): string | null {
  if (/^[1-9]\d{0,5}$/.test(stepLimit.trim())) return null;
  return 'The step limit must be a whole number from 1 to 999999.';
}

/** Only what differs from the host's defaults. */
export function turnChoices(draft: TurnsDraft, host: HostConfig): TurnChoices {
  const defaults = turnsDraftOf(host);
  const [verifyCommand, stepLimit] = [draft.verifyCommand.trim(), draft.stepLimit.trim()];
  return {
    verify: draft.verify === defaults.verify ? undefined : draft.verify,
    verifyCommand: verifyCommand === defaults.verifyCommand ? undefined : verifyCommand,
    stepLimit: stepLimit === defaults.stepLimit ? undefined : Number(stepLimit),
  };
}
