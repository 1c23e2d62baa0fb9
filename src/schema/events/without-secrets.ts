import { maskSecrets } from "../../util/masking.ts";
import { goalSettings } from "../goal/spec.ts";
import type { NewEvent } from "./event.ts";

/** What a resume acts on, or a provider wants back, and so must stay exact. Every other field is masked. */
const EXACT = new Set([
  ...["type", "thread", "call", "id", "name", "output", "outputs", "until"],
  ...["hash", "tree", "from", "covers"],
  ...["workspace", "path", "paths", "files", "protected", "byproducts"],
  ...["settings", "run", "report", ...Object.keys(goalSettings)],
  "reasoning",
]);

/** The event as it may be stored and shown. */
export function withoutSecrets(event: NewEvent): NewEvent {
  return masked(event) as NewEvent;
}

function masked(value: unknown): unknown {
  if (typeof value === "string") return maskSecrets(value);
  if (Array.isArray(value)) return value.map(masked);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, EXACT.has(key) ? field : masked(field)]),
  );
}
