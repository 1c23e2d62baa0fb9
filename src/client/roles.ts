import { receiveOrder, report } from "../run/supervisor/roles.ts";

/** The process in which a detached run works. */
export async function servePursuer(): Promise<void> {
  const order = await receiveOrder();
  return (await import("../run/supervisor/pursuer.ts")).pursueDetached(order);
}

/** The process that restarts it. Gives the run's id once that has ended, and nothing if the machine is shutting down. */
export async function serveSupervisor(): Promise<string | undefined> {
  const order = await receiveOrder();
  const { supervise } = await import("../run/supervisor/supervise.ts");
  const shutdown = new AbortController();
  process.on("SIGTERM", () => shutdown.abort()).on("SIGHUP", () => {});
  await supervise(order, { tell: report, shutdown: shutdown.signal });
  return shutdown.signal.aborted ? undefined : order.run;
}
