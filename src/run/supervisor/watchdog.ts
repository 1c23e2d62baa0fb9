import { formatDuration, oneLine } from "../../util/format.ts";
import type { Subprocess } from "../../util/spawn.ts";
import type { Report } from "./roles.ts";

const TICK_MS = 250;
const STDERR_CHARACTERS = 8000;

/** Watches one process of a run to its end, and kills it if it falls silent. Gives what ended it, as a clause. */
export async function watchProcess(
  child: Subprocess,
  hungSeconds: number,
  onReport: (report: Report) => void,
): Promise<string> {
  let cause: string | undefined;
  let stderr = "";
  let silentTicks = 0;
  // Ticks are counted, not timed, so that a sleep of the whole machine is not taken for a hang.
  const watchdog = setInterval(() => {
    if (++silentTicks * TICK_MS < hungSeconds * 1000) return;
    cause = `it hung for ${formatDuration(hungSeconds)}`;
    child.kill("SIGKILL");
  }, TICK_MS);
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_CHARACTERS);
  });
  child.on("message", (report: Report) => {
    silentTicks = 0;
    if (report.type === "refused") cause = report.reason;
    onReport(report);
  });

  const { exitCode, signal, originalMessage } = await child;
  const died = signal ? `it was killed by ${signal}` : `it exited with ${exitCode}`;
  const ending = child.pid === undefined ? `it could not be started: ${originalMessage}` : died;
  clearInterval(watchdog);
  const lastError = /^\w*(?:Error|FATAL ERROR)\b.*/m.exec(stderr)?.[0] ?? stderr;
  return cause ?? (lastError.trim() ? `${ending} (${oneLine(lastError, 300)})` : ending);
}
