// `MessagePort` and `structuredClone`. Ports are the kernel's, so they can be read synchronously.
import type { Message } from '../../abi';
import type { Binding } from '../../process/internals';
import type { Hold } from '../../process/loop';
import type { System } from '../../process/system';
import {
  codedError,
  isCallable,
  isObject,
  noop,
  unsupported,
  unsupportedError,
  type Callable,
} from '../../process/values';
import { BlobContent } from '../blob';
import { NativeKeyObject, type Key } from '../crypto/key';
import { TRANSFER_MODES } from '../util';
import { Reader } from './deserializer';
import { Writer } from './serializer';

/** The kinds of object that the format leaves to its host. */
const [PORT, BLOB, LIBRARY_OBJECT, LOCAL, KEY] = [0, 1, 2, 3, 4];

export function messagingBinding({ kernel, loop, node }: System): Binding<'messaging'> {
  const { symbols, privateSymbols, perContext } = node;
  const DOMException = perContext.DOMException as typeof globalThis.DOMException;
  const ports = new WeakMap<object, Port>();
  let createObject: Callable = noop;

  function refuse(message: string): never {
    throw new DOMException(message, 'DataCloneError');
  }

  /** Calls one of the methods that the library keeps under a symbol. */
  function invoke(target: unknown, name: symbol, ...args: unknown[]): unknown {
    const method: unknown = isObject(target) ? Reflect.get(target, name) : undefined;
    return isCallable(method) ? method.apply(target, args) : undefined;
  }

  const modeOf = (value: object): unknown =>
    Reflect.get(value, privateSymbols.transfer_mode_private_symbol);

  function checkTransfers(list: unknown[]): Set<object> {
    const transfers = new Set<object>();
    for (const item of list) {
      if (!isObject(item)) refuse('Found invalid object in transferList.');
      const port = ports.get(item);
      if (Reflect.get(item, privateSymbols.untransferable_object_private_symbol))
        refuse('Cannot transfer object of unsupported type.');
      if (transfers.has(item))
        refuse(`Transfer list contains duplicate ${port ? 'MessagePort' : 'ArrayBuffer'}`);
      if (port?.isClosed) refuse('MessagePort in transfer list is already detached');
      if (
        !port &&
        !(item instanceof ArrayBuffer) &&
        !(Number(modeOf(item)) & TRANSFER_MODES.kTransferable)
      ) {
        refuse('Found invalid object in transferList.');
      }
      transfers.add(item);
      // A stream brings a port of its own.
      list.push(...((invoke(item, symbols.messaging_transfer_list_symbol) ?? []) as unknown[]));
    }
    return transfers;
  }

  /** `locals` takes the runtime's own objects, such as keys, for a clone within this process. */
  function pack(value: unknown, list: Iterable<unknown>, locals?: object[]): Message {
    const transfers = checkTransfers([...list]);
    const sent = [...transfers].flatMap((item) => ports.get(item) ?? []);
    const shared: object[] = [];

    /** Its kind, and what is needed to make it again. */
    function describe(item: object): unknown[] {
      const port = ports.get(item);
      const isTransferred = transfers.has(item);
      if (item instanceof BlobContent) return [BLOB, item.bytes.slice()];
      if (item instanceof NativeKeyObject) return [KEY, NativeKeyObject.keyIn(item)];
      if (port && isTransferred) return [PORT, sent.indexOf(port)];
      if (!isTransferred && (port || modeOf(item) === TRANSFER_MODES.kTransferable)) {
        refuse('Object that needs transfer was found in message but not listed in transferList');
      }
      if (modeOf(item) === TRANSFER_MODES.kDisallowCloneAndTransfer)
        refuse('Cannot clone object of unsupported type.');
      const parts = invoke(
        item,
        isTransferred ? symbols.messaging_transfer_symbol : symbols.messaging_clone_symbol,
      );
      if (!isObject(parts)) refuse('Cannot clone object of unsupported type.');
      const data: unknown = Reflect.get(parts, 'data');
      const isLocal = locals && !isTransferred;
      const content = isLocal ? locals.push(Object(data) as object) - 1 : data;
      return [isLocal ? LOCAL : LIBRARY_OBJECT, content, Reflect.get(parts, 'deserializeInfo')];
    }

    const writer: Writer = new Writer({
      refuse,
      writeHostObject: (item) => writer.value(describe(item)),
      isHostObject: (item) =>
        ports.has(item) ||
        item instanceof BlobContent ||
        item instanceof NativeKeyObject ||
        modeOf(item) !== undefined,
      idOf: (item) => (item instanceof ArrayBuffer ? undefined : shared.push(item) - 1),
    });
    writer.value(value);
    for (const item of transfers) if (item instanceof ArrayBuffer) item.transfer(0);
    for (const port of sent) port.detach();
    return { bytes: writer.release(), ports: sent.map(({ id }) => id), shared };
  }

  function unpack(message: Message, locals: object[] = []): [value: unknown, ports: object[]] {
    const received = message.ports.map(portFor);
    function readHostObject(): unknown {
      const [kind, content, spec] = reader.value() as [number, unknown, string];
      if (kind === PORT) return received[Number(content)];
      if (kind === BLOB) return new BlobContent(content as Uint8Array);
      if (kind === KEY) {
        node.require('internal/crypto/keys');
        return node.binding('crypto').keyObjectOf(content as Key);
      }
      const made = createObject(spec);
      invoke(
        made,
        symbols.messaging_deserialize_symbol,
        kind === LOCAL ? locals[Number(content)] : content,
      );
      return made;
    }
    const reader: Reader = new Reader(message.bytes, {
      readHostObject,
      objectOf: (id) => message.shared[id],
    });
    return [reader.value(), received];
  }

  /** The state behind a `MessagePort`, whose own prototype the library rearranges. */
  class Port {
    isClosed = false;
    isStarted = false;
    readonly hold: Hold;
    private readonly emit: (message: Message) => void;
    private isPolling = false;

    constructor(
      readonly id: number,
      private readonly owner: object,
    ) {
      this.hold = loop.hold('MessagePort', owner);
      this.emit = loop.bind((message: Message) => {
        if (isCallable(perContext.emitMessage))
          perContext.emitMessage.call(owner, ...unpack(message), 'message');
      });
      this.poll();
    }

    /** A message leaves the kernel only as it is emitted, so `receive` never misses one in transit. */
    poll(): void {
      if (this.isPolling || this.isClosed) return;
      this.isPolling = true;
      kernel.request('peek', [this.id], (result) => {
        const message = result();
        this.isPolling = false;
        if (!message) this.close();
        if (!message || !this.isStarted || this.isClosed) return;
        const isOurs = kernel.call('consume', this.id, message.number);
        this.poll();
        if (isOurs) this.emit(message);
      });
    }

    receive(): Message | undefined {
      const message = this.isClosed ? null : kernel.call('receiveNow', this.id);
      if (message?.isShared) throw unsupportedError('Receiving shared memory synchronously');
      this.poll();
      return message ? { ...message, shared: [] } : undefined;
    }

    drain(): void {
      for (let message; (message = this.receive());) this.emit(message);
    }

    close(): void {
      if (!this.isClosed) kernel.notify('closePort', this.id);
      this.detach();
    }

    /** Lets go of the kernel's port, which is closed or is now another's. */
    detach(): void {
      if (this.isClosed) return;
      this.isClosed = true;
      this.hold.release();
      loop.enqueueClosing(() => invoke(this.owner, symbols.handle_onclose));
    }
  }

  function stateOf(value: unknown): Port {
    const port = isObject(value) ? ports.get(value) : undefined;
    if (port) return port;
    throw codedError(
      'ERR_INVALID_ARG_TYPE',
      'The "port" argument must be a MessagePort instance',
      TypeError,
    );
  }

  function transfersIn(options: unknown): Iterable<unknown> {
    const isList = (value: unknown): value is Iterable<unknown> =>
      isObject(value) && Symbol.iterator in value;
    const list: unknown =
      isObject(options) && !isList(options) ? Reflect.get(options, 'transfer') : options;
    if (isList(list) || list === undefined || options === null) return isList(list) ? list : [];
    const name = list === options ? 'transferList' : 'options.transfer';
    throw codedError(
      'ERR_INVALID_ARG_TYPE',
      `Optional ${name} argument must be an iterable`,
      TypeError,
    );
  }

  class MessagePort {
    constructor() {
      throw codedError('ERR_CONSTRUCT_CALL_INVALID', 'Constructor cannot be called', TypeError);
    }

    postMessage(value: unknown, options?: unknown): boolean {
      const [port, message] = [stateOf(this), pack(value, transfersIn(options))];
      // It waits, or a thread that is woken next through `Atomics` could find no message yet.
      if (!port.isClosed) kernel.call('post', port.id, message);
      return true;
    }

    start(): void {
      stateOf(this).isStarted = true;
      stateOf(this).poll();
    }

    close(): void {
      stateOf(this).close();
    }

    ref(): void {
      stateOf(this).hold.setReferenced(true);
    }

    unref(): void {
      stateOf(this).hold.setReferenced(false);
    }

    hasRef(): boolean | undefined {
      return stateOf(this).isClosed ? undefined : stateOf(this).hold.isReferenced;
    }
  }

  function portFor(id: number): object {
    // That module completes the prototype.
    node.require('internal/worker/io');
    const owner = Object.create(MessagePort.prototype) as object;
    ports.set(owner, new Port(id, owner));
    invoke(owner, symbols.oninit);
    return owner;
  }

  class MessageChannel {
    readonly port1: object;
    readonly port2: object;

    constructor() {
      const [first, second] = kernel.call('openChannel');
      [this.port1, this.port2] = [portFor(first), portFor(second)];
    }
  }

  return {
    DOMException,
    MessagePort,
    MessageChannel,
    portFor,
    broadcastChannel: (name: string) => portFor(kernel.call('openBroadcast', name)),
    drainMessagePort: (port: object) => stateOf(port).drain(),
    stopMessagePort: (port: object) => void (stateOf(port).isStarted = false),
    moveMessagePortToContext: unsupported('moveMessagePortToContext'),
    receiveMessageOnPort(port: unknown) {
      const message = stateOf(port).receive();
      return message ? unpack(message)[0] : symbols.no_message_symbol;
    },
    structuredClone(value: unknown, { transfer = [] }: { transfer?: unknown[] } = {}) {
      const locals: object[] = [];
      return unpack(pack(value, transfer, locals), locals)[0];
    },
    setDeserializerCreateObjectFunction: (create: Callable) => void (createObject = create),
    exposeLazyDOMExceptionProperty(target: object) {
      Object.defineProperty(target, 'DOMException', {
        value: DOMException,
        writable: true,
        configurable: true,
      });
    },
  };
}
