import type { Calls, Notification } from "../protocol.ts";

type Response = { id: number; result?: unknown; error?: { message: string } };

export interface Listener {
  /** Called again after each lost connection. */
  opened(): void;
  closed(): void;
  notified(notification: Notification): void;
}

const RETRY_MS = { first: 250, most: 2000 };

/** What was asked may or may not have been done. */
export class Disconnected extends Error {
  constructor() {
    super("The connection was lost before an answer came.");
  }
}

/** JSON-RPC to the server, over a connection that reopens when it is lost. */
export class Connection {
  state: "opening" | "open" | "lost" = "opening";
  #socket: WebSocket | undefined;
  #calls = 0;
  readonly #pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();

  constructor(private readonly listener: Listener) {
    this.#connect(RETRY_MS.first);
  }

  call<Name extends keyof Calls>(method: Name, params: Calls[Name][0]): Promise<Calls[Name][1]> {
    if (this.state !== "open") return Promise.reject(new Disconnected());
    const id = ++this.#calls;
    this.#socket?.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  #connect(retryMs: number): void {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/rpc${location.search}`);
    this.#socket = socket;
    socket.onopen = () => {
      this.state = "open";
      this.listener.opened();
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => {
      const wait = this.state === "open" ? RETRY_MS.first : retryMs;
      setTimeout(() => this.#connect(Math.min(wait * 2, RETRY_MS.most)), wait);
      this.state = "lost";
      for (const { reject } of this.#pending.values()) reject(new Disconnected());
      this.#pending.clear();
      this.listener.closed();
    };
  }

  #receive(message: Notification | Response): void {
    if ("method" in message) {
      this.listener.notified(message);
      return;
    }
    const caller = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.error) caller?.reject(new Error(message.error.message));
    else caller?.resolve(message.result);
  }
}
