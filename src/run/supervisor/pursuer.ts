import { RunFolder } from "../../store/run-folder.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { Launched } from "../launch.ts";
import { type Order, report } from "./roles.ts";

const BEAT_MS = 1000;
/** A check that cannot start fails at once. A baseline that takes longer than this is not waited for. */
const BASELINE_GRACE_MS = 5000;
/** A quick model could ask for approval before the person who started the run has attached. */
const ATTACH_GRACE_MS = 5000;
/** At a shutdown the supervisor gets SIGTERM too, and ends this process before it has paused. */
const SHUTDOWN_GRACE_MS = 300;

/** The process in which a detached run lives. */
export async function pursueDetached({ run: id, request, onlyIfCrashed, attended }: Order): Promise<void> {
  setInterval(() => report({ type: "alive" }), BEAT_MS).unref();
  let hasStarted = false;
  const started = (): void => {
    if (hasStarted) return;
    hasStarted = true;
    run.keep();
    if (attended) setTimeout(run.audience.join(), ATTACH_GRACE_MS).unref();
    report({ type: "started" });
  };
  const run = new Launched(new RunFolder(id), request, {
    supervised: true,
    onlyIfCrashed,
    onEvent({ type }, { spent }) {
      if (type === "run.started" || type === "run.resumed") report({ type: "opened" });
      if (type === "run.ended") report({ type: "ended" });
      if (type === "snapshot.taken" && !hasStarted) setTimeout(started, BASELINE_GRACE_MS).unref();
      if (type === "baseline.finished" || type === "request.started") started();
      if (type === "phase.started" && spent.steps > 0) started();
    },
  });
  for (const signal of ["SIGINT", "SIGTERM"])
    process.on(signal, () => setTimeout(() => run.pause(`Paused by ${signal}.`), SHUTDOWN_GRACE_MS));
  process.on("SIGHUP", () => {});

  try {
    await run.result;
    started();
  } catch (error) {
    report({ type: "refused", reason: messageOf(error) });
    if (!(error instanceof UsageError)) throw error;
  }
}
