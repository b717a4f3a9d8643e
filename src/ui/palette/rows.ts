// What the palette lists for the typed text, and what choosing a row does.
import type { FoundMessage } from '../../protocol/protocol';
import type { PageCommand } from '../keys/shortcuts';
import type { Page } from '../page/page';
import { findCommands } from './commands';
import { destinationsOf, type Destination } from './destinations';

export type Row =
  | { readonly kind: 'place'; readonly place: Destination }
  | { readonly kind: 'command'; readonly command: PageCommand }
  | { readonly kind: 'message'; readonly message: FoundMessage };

export interface Rows {
  readonly rows: readonly Row[];
  /** How many files are yet to be read for symbols. */
  readonly pending: number;
}

/** The first character decides. Without a project there are no places to go. */
export function kindOf(typed: string, hasProject: boolean): Row['kind'] {
  if (typed.startsWith('?')) return 'message';
  return typed.startsWith('>') || !hasProject ? 'command' : 'place';
}

export async function rowsOf(kind: Row['kind'], typed: string, page: Page): Promise<Rows> {
  const { commands, documents } = page;
  const words = typed.replace(/^[>?]/, '').trim();
  switch (kind) {
    case 'command':
      return { rows: findCommands(page, words).map((command) => ({ kind, command })), pending: 0 };
    case 'message': {
      const found = await commands.searchConversations(words);
      return { rows: found.map((message) => ({ kind, message })), pending: 0 };
    }
    case 'place': {
      await documents.flush();
      const { rows, pending } = await destinationsOf(typed, documents.state.active?.path, commands);
      return { rows: rows.map((place) => ({ kind, place })), pending };
    }
  }
}

export async function choose(row: Row, page: Page): Promise<void> {
  switch (row.kind) {
    case 'command':
      return row.command.run(page);
    case 'message':
      await page.commands.openConversation(row.message.conversation.id);
      page.view.update({ pane: 'conversation', sought: row.message.id });
      return;
    case 'place':
      page.navigation.go(row.place);
  }
}
