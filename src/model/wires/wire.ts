import * as z from "zod";
import type { OptionalPart } from "../../schema/events/retry.ts";
import type { Connection } from "../credentials.ts";
import type { ModelRequest, Reply } from "../model.ts";

/** A wire: one request in a provider's own form, and its reply in ours. */
export type Complete = (connection: Connection, request: ModelRequest) => Promise<Reply>;

/** A field that servers leave out, set to null or fill with something else, all to mean nothing. */
export function maybe<Schema extends z.ZodType>(schema: Schema) {
  return schema.optional().catch(undefined);
}

/** Whether a request may have this optional part. */
export function allows({ without }: ModelRequest, part: OptionalPart): boolean {
  return !without?.includes(part);
}

export const Tokens = maybe(z.number().nonnegative());
