import * as z from "zod";
import { messageOf, UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/suggest.ts";
import { validate } from "../../util/validate.ts";
import type { Caller, Method } from "./method.ts";
import { Subscriptions } from "./subscriptions.ts";

/** JSON-RPC's own, and ours for a request that is well formed and cannot be granted. */
const CODES = {
  parse: -32700,
  request: -32600,
  method: -32601,
  params: -32602,
  internal: -32603,
  refused: 1,
};

const Id = z.union([z.string(), z.number(), z.null()]);
const Request = z.object({
  jsonrpc: z.literal("2.0"),
  id: Id.optional(),
  method: z.string(),
  params: z.unknown().optional(),
});
type Request = z.infer<typeof Request>;

type Answer = { result: unknown } | { error: { code: number; message: string } };

export interface Connection {
  here: string;
  methods: Readonly<Record<string, Method>>;
  /** Resolves once the message has left, or never can. */
  send(message: object): Promise<void>;
}

/** JSON-RPC 2.0 with one peer, over whatever carries whole messages. */
export class Session {
  readonly #subscriptions: Subscriptions;
  readonly #serving = new Set<Promise<void>>();
  /** By run, the newest call that must be served in order. */
  readonly #queues = new Map<unknown, Promise<unknown>>();

  constructor(private readonly connection: Connection) {
    this.#subscriptions = new Subscriptions((method, params) =>
      connection.send({ jsonrpc: "2.0", method, params }),
    );
  }

  receive(text: string): void {
    const answered: Promise<void> = Promise.resolve().then(async () => {
      const caller = { here: this.connection.here, subscriptions: this.#subscriptions, answered };
      const response = await this.#respond(text, caller);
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

  async #respond(text: string, caller: Caller): Promise<object | undefined> {
    let message: unknown;
    try {
      message = JSON.parse(text);
    } catch (error) {
      return response(null, failure("parse", `That is not JSON: ${messageOf(error)}`));
    }
    if (!Array.isArray(message) || message.length === 0) return this.#respondTo(message, caller);
    const responses = await Promise.all(message.map((one) => this.#respondTo(one, caller)));
    return responses.some(Boolean) ? responses.filter(Boolean) : undefined;
  }

  async #respondTo(message: unknown, caller: Caller): Promise<object | undefined> {
    const { data: request } = Request.safeParse(message);
    if (!request) {
      const { id = null } = z.object({ id: Id }).safeParse(message).data ?? {};
      return response(id, failure("request", 'A request is like {"jsonrpc":"2.0","id":1,"method":"list"}'));
    }
    const answer = await this.#serve(request, caller);
    return request.id === undefined ? undefined : response(request.id, answer);
  }

  async #serve({ method: name, params: given = {} }: Request, caller: Caller): Promise<Answer> {
    const { methods } = this.connection;
    const method = Object.hasOwn(methods, name) ? methods[name] : undefined;
    if (!method)
      return failure("method", `There is no method "${name}". ${suggest(name, Object.keys(methods))}`);
    let params: unknown;
    try {
      params = validate(method.params, given, (path) => ["params", ...path].join("."));
    } catch (error) {
      return failure("params", messageOf(error));
    }
    const serve = async (): Promise<unknown> => method.serve(params, caller);
    try {
      return {
        result: await (method.inOrder ? this.#inTurn(Reflect.get(Object(params), "run"), serve) : serve()),
      };
    } catch (error) {
      return failure(error instanceof UsageError ? "refused" : "internal", messageOf(error));
    }
  }

  #inTurn(run: unknown, serve: () => Promise<unknown>): Promise<unknown> {
    const turn = (this.#queues.get(run) ?? Promise.resolve()).then(serve, serve);
    this.#queues.set(run, turn);
    return turn.finally(() => this.#queues.get(run) === turn && this.#queues.delete(run));
  }
}

function response(id: z.infer<typeof Id>, answer: Answer): object {
  return { jsonrpc: "2.0", id, ...answer };
}

function failure(kind: keyof typeof CODES, message: string): Answer {
  return { error: { code: CODES[kind], message } };
}
