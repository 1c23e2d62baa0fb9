import type * as z from "zod";
import type { Journal } from "../../store/journal.ts";
import { validate } from "../../util/validate.ts";

/** What a request acts on: a live run, or the journal of one that has no process. */
export interface Steered {
  journal: Journal;
  pause(reason: string, handover: boolean): void;
}

export interface ControlRequest<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** Throws a `UsageError` to refuse. */
  handle(run: Steered, params: unknown): void;
}

export function request<Schema extends z.ZodType>(
  schema: Schema,
  handle: (run: Steered, params: z.output<Schema>) => void,
): ControlRequest<Schema> {
  return { schema, handle: (run, params) => handle(run, validate(schema, params)) };
}
