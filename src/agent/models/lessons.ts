import type { ModelSettings } from '../../settings/settings';
import type { Extra } from './wire';

/** What refusals have shown of one model. */
export interface Lessons {
  readonly refused: Set<Extra>;
  /** In tokens: its window, and the most that history can take of that. */
  window?: { readonly limit: number; readonly room: number };
}

/**
 * One conversation's lessons. They reach no further, since a refusal may be about something in its
 * history, and they start afresh with any change to the model's settings.
 */
export class Experience {
  private readonly byModel = new Map<string, Lessons>();

  with(model: ModelSettings): Lessons {
    const key = JSON.stringify(model);
    const lessons = this.byModel.get(key) ?? { refused: new Set() };
    this.byModel.set(key, lessons);
    return lessons;
  }
}
