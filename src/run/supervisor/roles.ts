import { fileURLToPath } from "node:url";
import type { Request } from "../../schema/request.ts";
import { stateFolder } from "../../util/folders.ts";
import { type Subprocess, spawn } from "../../util/spawn.ts";

/** The built command. Every file of the bundle lies beside it. */
export const COMMAND = fileURLToPath(new URL("cli.js", import.meta.url));

/** A detached run is two processes: one supervises, and the other pursues. */
export type Role = "supervise" | "pursue";

/** What each is told. It comes over a pipe, so that no goal shows in the list of processes. */
export interface Order {
  run: string;
  request: Request;
  onlyIfCrashed?: boolean;
  /** Whoever gave the order is about to attach, and can answer questions. */
  attended?: boolean;
}

/** What each tells the process that started it. */
export type Report =
  | { type: "alive" | "opened" | "started" | "ended" }
  /** No run started. */
  | { type: "refused"; reason: string };

/** Starts a process in a session of its own, where no terminal's signal reaches it. */
export function startRole(role: Role, order: Order, command = COMMAND): Subprocess {
  const child = spawn([process.execPath, command, `_${role}`, order.run], {
    env: { ...process.env, UNTILDONE_HOME: stateFolder() },
    stdio: ["ignore", "ignore", role === "pursue" ? "pipe" : "ignore"],
    ipc: true,
  });
  // If it cannot be sent, the child is dead, which its parent learns anyway.
  child.send(order, () => {});
  return child;
}

export function receiveOrder(): Promise<Order> {
  return new Promise((resolve) => process.once("message", resolve));
}

/** The parent may have gone, and then nobody needs to know. */
export function report(message: Report): void {
  if (process.connected) process.send?.(message, undefined, undefined, () => {});
}
