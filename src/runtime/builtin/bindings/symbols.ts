import { isObject } from '../process/errors';

const SYMBOLS = [
  'fs_use_promises_symbol',
  'async_id_symbol',
  'trigger_async_id_symbol',
  'constructor_key_symbol',
  'owner_symbol',
  'resource_symbol',
  'handle_onclose',
  'oninit',
  'onpskexchange',
  'no_message_symbol',
  'messaging_clone_symbol',
  'messaging_deserialize_symbol',
  'messaging_transfer_symbol',
  'messaging_transfer_list_symbol',
  'imported_cjs_symbol',
  'source_text_module_default_hdo',
  'vm_context_no_contextify',
  'vm_dynamic_import_default_internal',
  'vm_dynamic_import_main_context_default',
  'vm_dynamic_import_missing_flag',
  'vm_dynamic_import_no_callback',
] as const;

const PRIVATE_SYMBOLS = [
  'arrow_message_private_symbol',
  'contextify_context_private_symbol',
  'decorated_private_symbol',
  'entry_point_module_private_symbol',
  'entry_point_promise_private_symbol',
  'exit_info_private_symbol',
  'host_defined_option_symbol',
  'module_circular_visited_private_symbol',
  'module_export_names_private_symbol',
  'module_export_private_symbol',
  'module_first_parent_private_symbol',
  'module_last_parent_private_symbol',
  'module_source_private_symbol',
  'source_map_data_private_symbol',
  'transfer_mode_private_symbol',
  'untransferable_object_private_symbol',
] as const;

type Symbols<Names extends readonly string[]> = Readonly<Record<Names[number], symbol>>;

function symbolsFor<Names extends readonly string[]>(names: Names): Symbols<Names> {
  return Object.fromEntries(names.map((name) => [name, Symbol(name)])) as Symbols<Names>;
}

export function createSymbols(): Symbols<typeof SYMBOLS> {
  return symbolsFor(SYMBOLS);
}

/**
 * V8's private symbols are never listed, copied or inherited, and can be set on a frozen object.
 * An accessor that every object inherits, over a weak map, behaves the same.
 */
export function createPrivateSymbols(): Symbols<typeof PRIVATE_SYMBOLS> {
  const symbols = symbolsFor(PRIVATE_SYMBOLS);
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
