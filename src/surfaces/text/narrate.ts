import { planText } from "../../agent/briefs.ts";
import { oneLine, plural } from "../../config/format.ts";
import type { RunEvent } from "../../events/event.ts";
import type { RunState } from "../../events/fold/state.ts";
import { budgetText } from "../../runtime/wording.ts";
import { type Line, line } from "./line.ts";
import { endingLines, field, resultLines } from "./summary.ts";

const ORIGINS = { user: "", project: " (found in the project)", model: " (drafted by the model)" };

/** An event as a person would be told it, given the state after it. Most events need no words. */
export function narrate(event: RunEvent, state: RunState): Line[] {
  switch (event.type) {
    case "run.started":
      return termsLines(state, "");
    case "run.resumed":
      return termsLines(state, `, resumed (it was ${event.after})`);
    case "run.warned":
      return [line(`Warning: ${event.message}`, "warning")];
    case "run.waiting":
      return [
        line(
          `Waiting until ${new Date(event.until).toLocaleTimeString()}: ${oneLine(event.reason, 200)}`,
          "warning",
        ),
      ];
    case "run.ended":
      return [line(""), ...endingLines(state)];
    case "baseline.finished":
      return [line("Baseline", "strong"), ...resultLines(event.results)];
    case "plan.started":
      return [line("Plan", "strong")];
    case "plan.finished":
      return state.plan.length > 0 ? [line(planText(state.plan).replace(/^/gm, "  "))] : [];
    case "round.started":
      return [line(`Round ${event.round}`, "strong")];
    case "message.added":
      return event.from === "user" ? [line(`  you: ${oneLine(event.text, 200)}`)] : [];
    case "reply.received": {
      const isPlan = state.stage === "planning" && event.calls.length === 0;
      return event.text.trim() && !isPlan ? [line(`  model: ${oneLine(event.text, 200)}`, "quiet")] : [];
    }
    case "tool.started":
      return [line(`  ${event.name} ${oneLine(event.summary)}`)];
    case "tool.finished":
      return event.ok
        ? []
        : [line(`    failed: ${oneLine(event.text.split("\n", 1).join(""), 140)}`, "quiet")];
    case "verify.finished":
      return resultLines(event.results);
    case "context.masked":
      return [line(`Compacted: masked ${plural(event.outputs.length, "old result")}`, "quiet")];
    case "context.replaced":
      return [line("Compacted: replaced the older messages", "quiet")];
    case "restore.finished":
      return [line(`Restored the files to snapshot ${event.tree.slice(0, 10)}`)];
    default:
      return [];
  }
}

function termsLines({ id, goal, settings, budget, spent }: RunState, how: string): Line[] {
  if (!goal) return [];
  return [
    field("Run", id + how, "strong"),
    field("Goal", oneLine(goal.objective, 200)),
    ...goal.checks.map(({ name, run, by }) =>
      field("Check", `${run && run !== name ? `${name}: ${run}` : name}${ORIGINS[by]}`),
    ),
    field("Model", settings.model ?? ""),
    field("Budget", budgetText(budget, how ? spent : undefined)),
    line(""),
  ];
}
