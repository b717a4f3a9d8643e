// The symbols that Node's library shares with its native half. The types name those that we use.
import { isObject } from '../process/values';

export type Shared =
  | `messaging_${'clone' | 'deserialize' | 'transfer' | 'transfer_list'}_symbol`
  | `${'fs_use_promises' | 'no_message' | 'owner'}_symbol`
  | `vm_dynamic_import_${'default_internal' | 'no_callback'}`
  | 'handle_onclose'
  | 'oninit';
export type Private =
  | `${'arrow_message' | 'decorated' | 'contextify_context'}_private_symbol`
  | `${'entry_point_promise' | 'exit_info'}_private_symbol`
  | `${'transfer_mode' | 'untransferable_object'}_private_symbol`
  | 'host_defined_option_symbol';

export function symbolsFor<Name extends string>(names: readonly Name[]): Record<Name, symbol> {
  return Object.fromEntries(names.map((name) => [name, Symbol(name)])) as Record<Name, symbol>;
}

/**
 * V8's private symbols are never listed, copied or inherited, and can be set on a frozen object.
 * An accessor that every object inherits, over a weak map, behaves the same.
 */
export function createPrivateSymbols(names: readonly Private[]): Record<Private, symbol> {
  const symbols = symbolsFor(names);
  for (const symbol of Object.values(symbols)) {
    const values = new WeakMap<object, unknown>();
    Object.defineProperty(Object.prototype, symbol, {
      get(this: object) {
        return values.get(this);
      },
      set(this: unknown, value: unknown) {
        if (isObject(this)) values.set(this, value);
      },
    });
  }
  return symbols;
}
