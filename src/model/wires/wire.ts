import * as z from "zod";
import type { Endpoint } from "../endpoint.ts";
import type { ModelRequest, Reply } from "../model.ts";

export type Connection = Endpoint & { credentials: Record<string, string> };

/** A wire: one request in a provider's own form, and its reply in ours. */
export type Complete = (connection: Connection, request: ModelRequest) => Promise<Reply>;

/** A field that servers leave out, set to null or fill with something else, all to mean nothing. */
export function maybe<Schema extends z.ZodType>(schema: Schema) {
  return schema.optional().catch(undefined);
}

export const Tokens = maybe(z.number().nonnegative());
