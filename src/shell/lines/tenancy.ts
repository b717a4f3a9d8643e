import type { Branch } from '../../fs/branch';
import type { Cause } from '../../fs/journal';

const CROWDED =
  'This runs on a copy of the project, which it cannot do while another program runs on the project itself. Run it again when that has ended.';

export interface Tenant {
  readonly branch: Branch;
  readonly cause: Cause;
  onFailure(error: unknown): void;
  end(ending: 'refused'): void;
}

/**
 * Keeps programs on a copy apart from those on the project. The runtime has one file system, and
 * does not say who wrote to it, so side by side each would get the other's changes. The copy yields.
 */
export class Tenancy {
  /** Each program's tenant, by the promise of its end. */
  private readonly stays = new Map<Promise<unknown>, Tenant>();

  /** Whether the runtime may be given this tenant's files now. */
  admits({ branch }: Tenant): boolean {
    return !branch.parent || [...this.stays.values()].every((other) => other.branch.parent);
  }

  async host<Result>(tenant: Tenant, work: () => Promise<Result>): Promise<Result> {
    if (!this.admits(tenant)) {
      evict(tenant);
      throw new Error(CROWDED);
    }
    const copies = [...this.stays].filter(
      ([, other]) => other.branch.parent && !tenant.branch.parent,
    );
    new Set(copies.map(([, other]) => other)).forEach(evict);
    const stay = Promise.allSettled(copies.map(([ended]) => ended)).then(work);
    this.stays.set(stay, tenant);
    return stay.finally(() => this.stays.delete(stay));
  }
}

function evict(tenant: Tenant): void {
  tenant.onFailure(new Error(CROWDED));
  tenant.end('refused');
}
