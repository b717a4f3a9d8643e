// What the preview puts in a user's message. A page's words go in as a quotation, never as theirs.
import { formatAddress, type Address } from '../../preview/address';
import type { PickedElement } from '../../preview/messages';
import { withoutMentions } from '../../session/content/mentions';

export function mentionOfElement({ label, selector }: PickedElement, address: Address): string {
  const described = `${label} at ${selector} on ${formatAddress(address)}`;
  return `\`${withoutMentions(described.replace(/[\s`]+/g, ' ').slice(0, 400))}\``;
}

export function requestToFix(errors: readonly string[], address: Address): string {
  const quoted = withoutMentions([`On ${formatAddress(address)}`, ...errors].join('\n\n'));
  const longest = Math.max(2, ...(quoted.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `Fix what the preview reports, and check there that it is gone.\n\n${fence}\n${quoted}\n${fence}`;
}
