import stringWidth from "string-width";
import type { PlanStep } from "../../../schema/events/pursuit.ts";
import { attemptLines } from "../../text/attempts.ts";
import { fit } from "../../text/fit.ts";
import { toned } from "../../text/line.ts";
import { TONES } from "../../text/summary.ts";
import { type Gauge, gaugesOf, type Passing, passingOf, stateOf } from "../../view/panel.ts";
import type { View } from "../../view/view.ts";
import { colors, safe } from "./rows.ts";

const LABEL_WIDTH = 8;
const BAR_WIDTH = 24;
const TREND_WIDTH = 16;
const LEVELS = "▁▂▃▄▅▆▇█";
const NEARLY_SPENT = 0.8;
const STEPS: Record<PlanStep["status"], (text: string) => string> = {
  todo: (text) => `○ ${text}`,
  doing: (text) => colors.cyan(`▸ ${text}`),
  done: (text) => colors.dim(`✓ ${text}`),
  blocked: (text) => colors.yellow(`? ${text}`),
};

/** How a goal stands: its phase, its tests, `planRows` steps of its plan, and its budgets. */
export function panelRows(view: View, isLive: boolean, width: number, planRows: number): string[] {
  const passing = passingOf(view);
  const { plan } = view.run;
  const progress = [
    passing
      ? labelled(passing.measure === "tests" ? "Tests" : "Checks", passingText(passing, width))
      : labelled("Checks", colors.dim("not run yet")),
    ...stepsInSight(plan, planRows).map((text, index) => labelled(index === 0 ? "Plan" : "", text)),
  ];
  const attempts = attemptLines(view.run).map(({ text }, at) => (at === 0 ? colors.dim(text) : safe(text)));
  const rows = [
    // While attempts work, the run has no tests or plan of its own.
    ...(view.run.race ? attempts : progress),
    labelled(
      "Budget",
      gaugesOf(isLive ? untilNow(view) : view)
        .map(gaugeText)
        .join(colors.dim(" · ")),
    ),
  ];
  return [heading(view, isLive, width), ...rows.map((row) => fit(row, width))];
}

function heading(view: View, isLive: boolean, width: number): string {
  const { ending, spent, goal, race } = view.run;
  const state = isLive || ending ? stateOf(view) : "crashed";
  const tone = Object.hasOwn(TONES, state) ? TONES[state as keyof typeof TONES] : "plain";
  const parts = [
    colors.bold(toned(state, tone, colors)),
    ...(spent.rounds > 0 && !race ? [`round ${spent.rounds}`] : []),
    safe(goal?.objective ?? ""),
  ];
  const title = fit(`${colors.dim("──")} ${parts.join(colors.dim(" · "))}`, width - 3);
  return `${title} ${colors.dim("─".repeat(Math.max(0, width - stringWidth(title) - 1)))}`;
}

function labelled(label: string, text: string): string {
  return `  ${colors.dim(label.padEnd(LABEL_WIDTH))}${text}`;
}

function passingText({ passed, total, history, change }: Passing, width: number): string {
  const length = Math.min(BAR_WIDTH, Math.floor(width / 3));
  // Rounded down, so that the bar is full only when all pass.
  const full = Math.min(length, Math.floor((length * passed) / total));
  const bar = colors.green("━".repeat(full)) + colors.dim("╌".repeat(length - full));
  const step = change > 0 ? colors.green(`▲${change}`) : change < 0 ? colors.red(`▼${-change}`) : "";
  const trend = history.length > 1 ? colors.cyan(sparkline(history.slice(-TREND_WIDTH))) : "";
  return [`${bar} ${passed}/${total}`, trend, step].filter(Boolean).join("  ");
}

/** From the lowest to the highest of them, since 3 more tests of 900 would not show otherwise. */
function sparkline(values: number[]): string {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => LEVELS[Math.round(((value - low) / (high - low || 1)) * 7)]).join("");
}

/** The steps around the one at hand. */
function stepsInSight(plan: PlanStep[], most: number): string[] {
  const doing = plan.findIndex(({ status }) => status === "doing");
  const atHand = doing >= 0 ? doing : plan.findIndex(({ status }) => status !== "done");
  const before = most > 2 ? 1 : 0;
  const first = Math.max(0, Math.min((atHand < 0 ? plan.length : atHand) - before, plan.length - most));
  return plan.slice(first, first + most).map(({ text, status }, index) => {
    const place = plan.length > most ? `${first + index + 1}/${plan.length} ` : "";
    return STEPS[status](place + safe(text));
  });
}

function gaugeText({ limit, share, used, total }: Gauge): string {
  const text = `${used}/${total}${limit === "time" || limit === "cost" ? "" : ` ${limit}`}`;
  return share >= 1 ? colors.red(text) : share >= NEARLY_SPENT ? colors.yellow(text) : text;
}

/** The journal's clock stands still between events. */
function untilNow(view: View): View {
  const { spent, time } = view.run;
  const seconds = Math.floor(spent.seconds + Math.max(0, Date.now() - Date.parse(time)) / 1000);
  return { ...view, run: { ...view.run, spent: { ...spent, seconds } } };
}
