import { createHash, randomBytes } from "node:crypto";

/** An id that follows from `content`, and looks like any run's. */
export function idOf(content: unknown): string {
  return createHash("sha256").update(JSON.stringify(content)).digest("hex").slice(0, 10);
}

export function randomId(): string {
  return randomBytes(5).toString("hex");
}
