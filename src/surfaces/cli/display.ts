import type { RunEvent } from "../../schema/events/event.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { budgetText } from "../../schema/wording.ts";
import { plural } from "../../util/format.ts";
import { isLively, line, paint } from "../text/line.ts";
import { narrate } from "../text/narrate.ts";
import { plain } from "../text/plain.ts";
import { Prompt } from "./prompt.ts";

const REDRAW_MS = 1000;
const CLEAR_LINE = "\r\u001b[2K";

/** Tells a run's events as they come. On a terminal, one live line below them says how it stands. */
export class Display {
  #state: RunState | undefined;
  #action = "";
  #fit: ((text: string, columns: number) => string) | undefined;
  readonly #prompt: Prompt | undefined;
  readonly #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    state?: RunState,
  ) {
    this.#state = state;
    if (stream.isTTY && process.stdin.isTTY) this.#prompt = new Prompt(stream);
    if (state) this.#prompt?.follow(state);
    if (!isLively(stream)) return;
    this.#timer = setInterval(() => this.#draw(""), REDRAW_MS).unref();
    // It loads Unicode's tables, which a run with no terminal need not wait for.
    void import("../text/fit.ts").then(({ fit }) => (this.#fit = fit));
  }

  show(event: RunEvent, state: RunState): void {
    this.#state = state;
    this.#action = actionAfter(event) ?? this.#action;
    const text = paint(narrate(event, state), this.stream);
    if (this.#timer && !this.#prompt?.isAsking) this.#draw(text);
    else if (text) this.stream.write(text);
    this.#prompt?.follow(state);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#prompt?.close();
    if (this.#timer) this.stream.write(CLEAR_LINE);
  }

  #draw(above: string): void {
    if (this.#prompt?.isAsking) return;
    const live = this.#state && !this.#state.ending ? liveText(this.#state, this.#action) : "";
    // A line that wrapped could not be cleared, so there is room for the ^C that a terminal echoes.
    const fitted = this.#fit?.(plain(live).replace(/\s+/g, " "), (this.stream.columns || 80) - 3) ?? "";
    this.stream.write(CLEAR_LINE + above + paint([line(fitted, "quiet")], this.stream).replace(/\n$/, ""));
  }
}

function actionAfter(event: RunEvent): string | undefined {
  if (event.type === "request.started") return "asking the model";
  if (event.type === "tool.started") return `${event.name} ${event.summary}`;
  if (event.type === "run.waiting") return event.reason;
  return event.type === "phase.started" ? "" : undefined;
}

function liveText({ phase, waiting, latest, budget, spent, time }: RunState, action: string): string {
  const seconds = Math.floor(spent.seconds + (Date.now() - Date.parse(time)) / 1000);
  const checks =
    latest &&
    `${latest.results.filter(({ passed }) => passed).length}/${plural(latest.results.length, "check")}`;
  return [waiting ? "waiting" : phase, checks, budgetText(budget, { ...spent, seconds }), action]
    .filter(Boolean)
    .join(" · ");
}
