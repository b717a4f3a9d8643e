import type { ModelSettings } from '../../settings/settings';
import { Experience } from './lessons';
import type { Model } from './model';
import { withRetries } from './retry';
import type { Extra } from './wire';

export async function connectModel(
  settings: ModelSettings | null,
  experience = new Experience(),
): Promise<Model> {
  if (!settings) {
    throw new Error('No model is connected. Choose one in Settings, or take the tour.');
  }
  const lessons = experience.with(settings);
  return Object.assign(withRetries(await plainModel(settings, lessons.refused)), { lessons });
}

/** The model without retries. A format's code, and the SDK, load on first use. */
export async function plainModel(settings: ModelSettings, refused?: Set<Extra>): Promise<Model> {
  switch (settings.format) {
    case 'chat':
      return (await import('./chat')).chatModel(settings, refused);
    case 'responses':
      return (await import('./responses')).responsesModel(settings, refused);
    case 'messages':
      return (await import('./messages')).messagesModel(settings, refused);
  }
}
