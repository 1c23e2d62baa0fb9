import { MAIN_THREAD } from "../../../schema/events/conversation.ts";
import type { Phase } from "../../../schema/events/lifecycle.ts";
import { awaited } from "../../../schema/fold/approvals.ts";
import { formatDuration } from "../../../util/format.ts";
import { fit } from "../../text/fit.ts";
import type { View } from "../../view/view.ts";
import { entryRows, replyRows } from "./entry.ts";
import { colors, safe } from "./rows.ts";

export const SPIN_MS = 200;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MOST_CALLS = 4;
/** More than a screen holds. A longer preview would be laid out anew for each frame, only to be cut. */
const MOST_STREAMED = 8000;
const DOING: Partial<Record<Phase, string>> = {
  prepare: "Getting ready",
  plan: "Planning",
  verify: "Running the checks",
  prove: "Proving it",
  compact: "Compacting",
};

/** What is not yet in the transcript: the reply so far, the calls that are running, and each subagent's newest. */
export function unsettledRows({ streamed, transcript }: View, width: number): string[] {
  const calls = transcript.filter((entry) => entry.kind === "call");
  const running = calls
    .filter(({ status, thread }) => status === "running" && thread === MAIN_THREAD)
    .slice(-MOST_CALLS)
    .flatMap((call) => [call, ...calls.filter(({ thread }) => thread === call.opens).slice(-1)]);
  return [
    ...(streamed.trim() ? ["", ...replyRows(endOf(streamed), width)] : []),
    ...running.flatMap((call) => entryRows(call, width).slice(0, 1)),
  ];
}

/** What the run is busy with, for how long it has been, and how to stop it. */
export function spinnerRow(view: View | undefined, width: number): string {
  const run = view?.run.ending ? undefined : view?.run;
  const spin = SPINNER[Math.floor(Date.now() / SPIN_MS) % SPINNER.length] ?? "";
  const seconds = run ? Math.floor((Date.now() - Date.parse(run.time)) / 1000) : 0;
  const notes = [
    seconds > 1 && formatDuration(seconds),
    run?.kind === "goal" ? "Esc pauses" : "Esc interrupts",
  ];
  return fit(
    `${colors.cyan(spin)} ${doing(run)} ${colors.dim(`(${notes.filter(Boolean).join(" · ")})`)}`,
    width,
  );
}

function doing(run: View["run"] | undefined): string {
  if (!run) return "Starting";
  if (awaited(run)) return "Waiting for you";
  if (run.waiting)
    return `Waiting until ${new Date(run.waiting.until).toLocaleTimeString()}: ${safe(run.waiting.reason)}`;
  return (run.kind === "goal" && DOING[run.phase]) || "Working";
}

/** The end of a long text, opened with a fence if it begins inside one. */
function endOf(text: string): string {
  if (text.length <= MOST_STREAMED) return text;
  const cut = text.indexOf("\n", text.length - MOST_STREAMED) + 1 || text.length - MOST_STREAMED;
  const fences = text.slice(0, cut).match(/^ *```/gm)?.length ?? 0;
  return (fences % 2 === 1 ? "```\n" : "") + text.slice(cut);
}
