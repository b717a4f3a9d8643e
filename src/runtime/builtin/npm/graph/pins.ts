// What a lock file of Yarn's or pnpm's says. Unlike npm's, it names versions and no places for them.
import type { Entry } from './entry';
import type { Spec } from './spec';

/** The one package that will do for a dependency. */
export type Pin =
  | { readonly kind: 'folder'; readonly location: string }
  | {
      readonly kind: 'release';
      /** `name@version`, and more where pnpm keeps copies with different peers apart. */
      readonly id: string;
      readonly name: string;
      readonly version: string;
      readonly integrity?: string;
      /** Its dependencies and platforms. Without this, the registry is asked for them. */
      readonly describe?: () => Entry;
    };

/** A dependent is one of the project's folders, or a package that came by the pin with this id. */
export type Pins = (
  dependent: { readonly location: string; readonly pin?: string },
  name: string,
  spec: Spec,
) => Pin | undefined;
