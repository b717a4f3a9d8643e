import type { Message } from '../abi';
import type { Process } from './process';
import { Queue } from './queue';

export interface Numbered extends Message {
  readonly number: number;
}

interface Port {
  readonly inbox: Queue<Numbered>;
  /** The other end's number, or the name of a `BroadcastChannel`. */
  readonly peer: number | string;
  owner: Process;
}

export interface MessageCalls {
  openChannel(): [number, number];
  /** Opens a port whose messages go to all others of that name. */
  openBroadcast(name: string): number;
  post(port: number, message: Message): void;
  /** Waits for a message, and leaves it there. Gives `null` once the port has closed. */
  peek(port: number): Promise<Numbered | null>;
  /** Takes a message by its number. Gives whether it was still there. */
  consume(port: number, number: number): boolean;
  /** Takes the next message if there is one. A synchronous reply cannot carry what is `shared`. */
  receiveNow(port: number): (Omit<Message, 'shared'> & { isShared: boolean }) | null;
  closePort(port: number): void;
}

/**
 * Message ports, for `worker_threads`. Unlike the browser's, they can be read synchronously, and
 * they close when their owner ends.
 */
export class MessagePorts {
  private readonly ports = new Map<number, Port>();
  private lastPort = 0;
  private lastMessage = 0;

  claim(id: number, owner: Process): void {
    const port = this.ports.get(id);
    if (!port) return;
    port.owner = owner;
    // The ports that are on their way to it go with it.
    for (const { ports } of port.inbox.waiting) ports.forEach((sent) => this.claim(sent, owner));
  }

  callsFor(process: Process): MessageCalls {
    process.onEnd(() => {
      for (const [id, { owner }] of this.ports) if (owner === process) this.close(id);
    });
    const open = (peer: Port['peer']): number => {
      this.ports.set(++this.lastPort, { inbox: new Queue(), peer, owner: process });
      return this.lastPort;
    };
    return {
      openChannel: () => [open(this.lastPort + 2), open(this.lastPort)],
      openBroadcast: (name) => open(`${process.family} ${name}`),
      post: (id, message) => {
        for (const { inbox, owner } of this.peersOf(id)) {
          for (const sent of message.ports) this.claim(sent, owner);
          inbox.push({ ...message, number: ++this.lastMessage });
        }
      },
      peek: async (id) => {
        const inbox = this.ports.get(id)?.inbox;
        while (inbox?.length === 0 && !inbox.ended) await inbox.ready();
        return inbox?.waiting[0] ?? null;
      },
      consume: (id, number) => {
        const inbox = this.ports.get(id)?.inbox;
        return inbox?.waiting[0]?.number === number && inbox.poll() !== undefined;
      },
      receiveNow: (id) => {
        const next = this.ports.get(id)?.inbox.poll();
        if (!next) return null;
        return { bytes: next.bytes, ports: next.ports, isShared: next.shared.length > 0 };
      },
      closePort: (id) => this.close(id),
    };
  }

  private peersOf(id: number): Port[] {
    const port = this.ports.get(id);
    if (typeof port?.peer === 'number') return [this.ports.get(port.peer) ?? []].flat();
    return [...this.ports.values()].filter((other) => other !== port && other.peer === port?.peer);
  }

  private close(id: number): void {
    const port = this.ports.get(id);
    if (typeof port?.peer === 'number') this.ports.get(port.peer)?.inbox.end();
    port?.inbox.end();
    this.ports.delete(id);
  }
}
