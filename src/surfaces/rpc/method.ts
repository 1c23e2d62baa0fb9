import type * as z from "zod";
import type { RpcMethod } from "../../util/json-rpc.ts";
import type { Subscriptions } from "./subscriptions.ts";

/** What a method knows of whoever called it. */
export interface Caller {
  /** The folder that the server works in. */
  here: string;
  subscriptions: Subscriptions;
  /** Resolves once the response to the call has been sent. */
  answered: Promise<void>;
}

export interface Method<Params extends z.ZodType = z.ZodType, Result extends z.ZodType = z.ZodType>
  extends RpcMethod<Caller, Params, z.output<Result>> {
  description: string;
  result: Result;
  /** Such calls on one run are served in the order in which they came. */
  inOrder?: true;
}

/** Infers the types of `serve` from the schemas. */
export function method<Params extends z.ZodType, Result extends z.ZodType>(
  definition: Method<Params, Result>,
): Method<Params, Result> {
  return definition;
}
