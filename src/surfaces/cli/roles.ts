import { receiveOrder, report } from "../../run/supervisor/roles.ts";
import { RunFolder } from "../../store/run-folder.ts";
import { prepareView } from "./morning-view.ts";

/** Plays a part in a detached run or a batch. Only we start these processes, so they are not commands. */
export async function playRole(role: string): Promise<void> {
  if (role === "_job") return (await import("../../fleet/job/main.ts")).serveJob();
  const order = await receiveOrder();
  if (role === "_pursue") {
    const { pursueDetached } = await import("../../run/supervisor/pursuer.ts");
    return pursueDetached(order);
  }
  const { supervise } = await import("../../run/supervisor/supervise.ts");
  const shutdown = new AbortController();
  process.on("SIGTERM", () => shutdown.abort()).on("SIGHUP", () => {});
  await supervise(order, { tell: report, shutdown: shutdown.signal });
  if (!shutdown.signal.aborted) await prepareView(new RunFolder(order.run));
}
