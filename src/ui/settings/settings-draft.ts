// The Settings form's values, and how they become the user's choices.
import type { Hook } from '../../settings/hooks';
import { ruleSchema, type Profile, type Rule } from '../../settings/rules';
import {
  DEFAULT_STEP_LIMIT,
  type HostConfig,
  type Preferences,
  type Settings,
} from '../../settings/settings';
import type { WebSettings } from '../../settings/web';
import { gitDraftOf, gitChoices, type GitDraft } from '../git/git-draft';
import { modelDraftOf, modelChoices, type ModelDraft } from '../models/model-draft';
import { tidyWeb } from '../web/web-draft';
import { loginsFor, toolChoices, toolsDraftOf, type ToolsDraft } from '../tools/tools-draft';
import type { SettingsStore } from '../../settings/store';
import { capChoice, capDraftOf, type CapDraft } from './cap-draft';
import type { NoteEdits } from './note-edits';

export interface SettingsDraft {
  /** The choices when the form was opened. Only what differs from them is saved. */
  readonly before: Preferences;
  readonly model: ModelDraft;
  readonly theme: Preferences['theme'];
  readonly runtime: NonNullable<Preferences['runtime']>;
  readonly planLocation: NonNullable<Preferences['planLocation']>;
  readonly turns: TurnsDraft;
  readonly cap: CapDraft;
  readonly tools: ToolsDraft;
  readonly profiles: readonly Profile[];
  readonly rules: readonly Rule[];
  readonly hooks: readonly Hook[];
  readonly git: GitDraft;
  readonly web: WebSettings;
  readonly memory: boolean;
  readonly notes: NoteEdits;
}

export interface SectionProps {
  readonly draft: SettingsDraft;
  readonly onChange: (fields: Partial<SettingsDraft>) => void;
}

export const CONDITIONS = ['tool', 'path', 'command', 'host'] as const;

export function draftOf(settings: SettingsStore, loggedInTo: string | null = null): SettingsDraft {
  const { state, inForce, host } = settings;
  return {
    before: state,
    model: modelDraftOf(inForce.model, loggedInTo),
    theme: state.theme,
    runtime: state.runtime ?? host.runtime ?? 'auto',
    planLocation: inForce.planLocation,
    turns: turnsDraftOf(inForce),
    cap: capDraftOf(inForce.spendingCap),
    tools: toolsDraftOf(inForce),
    profiles: state.profiles,
    rules: state.rules,
    hooks: state.hooks,
    git: gitDraftOf(settings),
    web: state.web,
    memory: state.memory,
    notes: new Map(),
  };
}

/** A value that equals the host's default is not kept, so that it follows the host's changes. */
export function saveDraft(draft: SettingsDraft, settings: SettingsStore): void {
  const { host } = settings;
  const { before } = draft;
  const chosen: Partial<Preferences> = {
    ...modelChoices(draft.model, settings, before),
    ...gitChoices(draft.git, before),
    ...turnChoices(draft.turns, host),
    ...toolChoices(draft.tools, host),
    mcpLogins: loginsFor(draft.tools, before.mcpLogins),
    spendingCap: capChoice(draft.cap, host.spendingCap),
    web: tidyWeb(draft.web),
    theme: draft.theme,
    memory: draft.memory,
    runtime: unless(draft.runtime, host.runtime ?? 'auto'),
    planLocation: unless(draft.planLocation, host.planLocation ?? 'project'),
    profiles: [...draft.profiles],
    rules: draft.rules.flatMap(withoutBlanks),
    hooks: draft.hooks
      .filter(({ run }) => run.trim())
      .map((hook) => ({ ...hook, match: hook.match?.trim() || undefined })),
  };
  settings.prefer(chosen, before);
}

function unless<Value>(value: Value, fallback: Value): Value | undefined {
  return value === fallback ? undefined : value;
}

/** The rule with only its filled conditions, or nothing if it has none. */
function withoutBlanks(rule: Rule): Rule[] {
  const filled = Object.entries(rule).filter(([, value]) => value.trim());
  const { data } = ruleSchema.safeParse(Object.fromEntries(filled));
  return data ? [data] : [];
}

export interface TurnsDraft {
  readonly verify: boolean;
  readonly verifyCommand: string;
  readonly stepLimit: string;
}

type TurnChoices = Pick<Settings, keyof TurnsDraft>;

function turnsDraftOf({ verify, verifyCommand, stepLimit }: TurnChoices): TurnsDraft {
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
function turnChoices(draft: TurnsDraft, host: HostConfig): TurnChoices {
  const defaults = turnsDraftOf(host);
  const [verifyCommand, stepLimit] = [draft.verifyCommand.trim(), draft.stepLimit.trim()];
  return {
    verify: draft.verify === defaults.verify ? undefined : draft.verify,
    verifyCommand: verifyCommand === defaults.verifyCommand ? undefined : verifyCommand,
    stepLimit: stepLimit === defaults.stepLimit ? undefined : Number(stepLimit),
  };
}
