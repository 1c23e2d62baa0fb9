import { type RpcMethod, request, respond } from "../../util/json-rpc.ts";
import type { Caller, Method } from "./method.ts";
import { Subscriptions } from "./subscriptions.ts";

export interface Connection {
  here: string;
  methods: Readonly<Record<string, Method>>;
  /** Resolves once the message has left, or never can. */
  send(message: object): Promise<void>;
}

/** One peer's calls and subscriptions. */
export class Session {
  readonly #subscriptions: Subscriptions;
  readonly #methods: Record<string, RpcMethod<Caller>>;
  readonly #serving = new Set<Promise<void>>();
  /** By run, the newest call that must be served in order. */
  readonly #queues = new Map<unknown, Promise<unknown>>();

  constructor(private readonly connection: Connection) {
    this.#subscriptions = new Subscriptions((method, params) => connection.send(request(method, params)));
    this.#methods = Object.fromEntries(
      Object.entries(connection.methods).map(([name, method]) => [
        name,
        method.inOrder ? this.#inOrder(method) : method,
      ]),
    );
  }

  receive(text: string): void {
    const answered: Promise<void> = Promise.resolve().then(async () => {
      const caller = { here: this.connection.here, subscriptions: this.#subscriptions, answered };
      const response = await respond(text, this.#methods, caller);
      if (response) await this.connection.send(response);
      this.#serving.delete(answered);
    });
    this.#serving.add(answered);
  }

  /** Answers what has been asked. A peer that is `stillReading` also gets the past events that it subscribed to. */
  async end({ stillReading = false } = {}): Promise<void> {
    if (!stillReading) this.#subscriptions.closeAll();
    await Promise.all(this.#serving);
    if (stillReading) await this.#subscriptions.caughtUp();
    this.#subscriptions.closeAll();
  }

  #inOrder(method: Method): RpcMethod<Caller> {
    return {
      params: method.params,
      serve: (params, caller) => {
        const { run } = Object(params);
        const serve = async (): Promise<unknown> => method.serve(params, caller);
        const turn = (this.#queues.get(run) ?? Promise.resolve()).then(serve, serve);
        this.#queues.set(run, turn);
        return turn.finally(() => this.#queues.get(run) === turn && this.#queues.delete(run));
      },
    };
  }
}
