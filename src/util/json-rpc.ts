// JSON-RPC 2.0, over whatever carries whole messages: a run's socket, `app-server` and the page all speak it.

import * as z from "zod";
import { messageOf, UsageError } from "./errors.ts";
import { suggest } from "./suggest.ts";
import { validate } from "./validate.ts";

/** JSON-RPC's own, and ours for a request that is well formed and cannot be granted. */
export const ERROR_CODES = {
  parse: -32700,
  request: -32600,
  method: -32601,
  params: -32602,
  internal: -32603,
  refused: 1,
};

const Id = z.union([z.string(), z.number(), z.null()]);
const jsonrpc = z.literal("2.0");

/** With no `id`, a notification. */
const Request = z.object({ jsonrpc, id: Id.optional(), method: z.string(), params: z.unknown().optional() });
type Request = z.infer<typeof Request>;

const Failure = z.object({ code: z.number(), message: z.string() });

/** What a client is sent: a notification or a response. */
export const ServerMessage = z.union([
  Request,
  z.object({ jsonrpc, id: Id, error: Failure }),
  z.object({ jsonrpc, id: Id, result: z.unknown() }),
]);
export type ServerMessage = z.infer<typeof ServerMessage>;

type Outcome = { result: unknown } | { error: z.infer<typeof Failure> };

export interface RpcMethod<Context, Params extends z.ZodType = z.ZodType, Result = unknown> {
  params: Params;
  /** Throws a `UsageError` to refuse. */
  serve(params: z.output<Params>, context: Context): Result | Promise<Result>;
}

type Methods<Context> = Readonly<Record<string, RpcMethod<Context>>>;

/** With no `id`, a notification. */
export function request(method: string, params: unknown, id?: number): Request {
  return { jsonrpc: "2.0", id, method, params };
}

/** Serves a request, or a batch of them. Gives the response, if one is due. Never rejects. */
export async function respond<Context>(
  text: string,
  methods: Methods<Context>,
  context: Context,
): Promise<object | undefined> {
  const respondTo = async (message: unknown): Promise<object | undefined> => {
    const { data: asked } = Request.safeParse(message);
    if (!asked) {
      const { id = null } = z.object({ id: Id }).safeParse(message).data ?? {};
      return response(id, failure("request", 'A request is like {"jsonrpc":"2.0","id":1,"method":"list"}'));
    }
    const outcome = await serve(asked, methods, context);
    return asked.id === undefined ? undefined : response(asked.id, outcome);
  };

  let message: unknown;
  try {
    message = JSON.parse(text);
  } catch (error) {
    return response(null, failure("parse", `That is not JSON: ${messageOf(error)}`));
  }
  if (!Array.isArray(message) || message.length === 0) return respondTo(message);
  const responses = (await Promise.all(message.map(respondTo))).filter(Boolean);
  return responses.length > 0 ? responses : undefined;
}

async function serve<Context>(
  { method: name, params: given = {} }: Request,
  methods: Methods<Context>,
  context: Context,
): Promise<Outcome> {
  const method = Object.hasOwn(methods, name) ? methods[name] : undefined;
  if (!method)
    return failure("method", `There is no method "${name}". ${suggest(name, Object.keys(methods))}`);
  let params: unknown;
  try {
    params = validate(method.params, given, (path) => ["params", ...path].join("."));
  } catch (error) {
    return failure("params", messageOf(error));
  }
  try {
    return { result: (await method.serve(params, context)) ?? null };
  } catch (error) {
    return failure(error instanceof UsageError ? "refused" : "internal", messageOf(error));
  }
}

function response(id: z.infer<typeof Id>, outcome: Outcome): object {
  return { jsonrpc: "2.0", id, ...outcome };
}

function failure(kind: keyof typeof ERROR_CODES, message: string): Outcome {
  return { error: { code: ERROR_CODES[kind], message } };
}
