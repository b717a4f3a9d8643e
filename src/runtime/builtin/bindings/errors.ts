import { CallSite, installCallSites, sitesOf, type Dispatch } from '../loader/call-sites';
import { imitateV8Stacks } from '../loader/gecko-stacks';
import type { Binding } from '../process/internals';
import { handleUncaught } from '../process/lifecycle';
import type { System } from '../process/system';
import { isObject, noop, type Callable } from '../process/values';
import { types } from './types';

export function errorsBinding(system: System): Binding<'errors'> {
  const { node, scripts } = system;
  const { arrow_message_private_symbol: ARROW, decorated_private_symbol: DECORATED } =
    node.privateSymbols;
  let dispatch: Dispatch = noop;
  let enhancers: Callable[] = [];

  /** The line of the program at which an error was made, with a caret. */
  function arrowOf(error: object): string {
    if (Reflect.get(error, DECORATED)) return '';
    const known: unknown = Reflect.get(error, ARROW);
    if (typeof known === 'string') return `${known}\n`;
    const [site] = sitesOf(error);
    const position = site && CallSite.positionOf(site);
    if (!position) return '';
    const text = position.sourceLine();
    const margin = text.slice(0, position.column - 1).replace(/[^\t]/g, ' ');
    return `${position.name}:${position.line}\n${text}\n${margin}^\n\n`;
  }

  return {
    setPrepareStackTraceCallback: (callback: Dispatch) => void (dispatch = callback),
    setEnhanceStackForFatalException: (...given: Callable[]) => void (enhancers = given),
    setSourceMapsEnabled: noop,
    setGetSourceMapErrorSource: noop,
    setMaybeCacheGeneratedSourceMap: noop,
    noSideEffectsToString: (value: unknown) =>
      isObject(value) ? '#<Object>' : node.require('util').format('%s', value),
    triggerUncaughtException: (error: unknown, isFromPromise: boolean) =>
      handleUncaught(system, error, isFromPromise),

    getErrorSourcePositions(error: object) {
      const [site] = sitesOf(error);
      const position = site && CallSite.positionOf(site);
      return {
        sourceLine: position?.sourceLine() ?? '',
        scriptResourceName: position?.name,
        lineNumber: position?.line ?? 0,
        startColumn: (position?.column ?? 1) - 1,
      };
    },

    mendStacks() {
      installCallSites(scripts, dispatch);
      imitateV8Stacks();
    },

    describeFatal(error) {
      if (!isObject(error)) return String(error);
      if (!types.isNativeError(error)) return node.require('util').inspect(error);
      const [addOrigin, describe] = enhancers;
      const arrow = arrowOf(error);
      Reflect.set(error, 'stack', addOrigin?.(error));
      return arrow + String(describe?.(error));
    },
  };
}
