import type { GrantSummary } from '../../protocol/protocol';
import type { ActionClass } from '../../settings/rules';

const CLASS_LABELS: Record<Exclude<ActionClass, 'custom'>, string> = {
  read: 'All reads',
  write: 'All writes',
  delete: 'All deletes',
  shell: 'All commands but critical ones',
};

export function grantForClass(action: { class: ActionClass; tool: string }): GrantSummary {
  // One custom tool says nothing about what another does.
  return action.class === 'custom'
    ? { id: `tool:${action.tool}`, label: action.tool }
    : { id: `class:${action.class}`, label: CLASS_LABELS[action.class] };
}

export function grantForCommand(identity: string, label: string): GrantSummary {
  return { id: `command:${identity}`, label };
}

/** The "For session" answers that hold. They live in memory alone, so a reload ends them. */
export class Grants {
  private readonly grants = new Map<string, { grant: GrantSummary; holds: () => boolean }>();

  constructor(private readonly onChange: (grants: readonly GrantSummary[]) => void) {}

  has(grant: GrantSummary): boolean {
    return this.grants.get(grant.id)?.holds() ?? false;
  }

  /** @param holds Whether the tool that it was given to is still what it was. */
  add(grant: GrantSummary, holds = (): boolean => true): void {
    this.grants.set(grant.id, { grant, holds });
    this.announce();
  }

  revoke(id: string): void {
    this.grants.delete(id);
    this.announce();
  }

  /** Ends those whose tool has been edited. Call it when the settings have changed. */
  review(): void {
    for (const [id, { holds }] of this.grants) if (!holds()) this.revoke(id);
  }

  private announce(): void {
    this.onChange([...this.grants.values()].map(({ grant }) => grant));
  }
}
