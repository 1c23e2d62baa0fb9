import type { ChildProcess } from "node:child_process";
import { formatDuration, oneLine } from "../../util/format.ts";
import type { Report } from "./roles.ts";

const TICK_MS = 250;
const STDERR_CHARACTERS = 8000;

/** Watches one process of a run to its end, and kills it if it falls silent. Gives what ended it, as a clause. */
export async function watchAttempt(
  child: ChildProcess,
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

  const ending = await new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`it could not be started: ${error.message}`));
    child.on("close", (code, signal) =>
      resolve(signal ? `it was killed by ${signal}` : `it exited with ${code}`),
    );
  });
  clearInterval(watchdog);
  const lastWords = /^\w*(?:Error|FATAL ERROR)\b.*/m.exec(stderr)?.[0] ?? stderr;
  return cause ?? (lastWords.trim() ? `${ending} (${oneLine(lastWords, 300)})` : ending);
}
