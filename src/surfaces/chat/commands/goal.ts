import * as client from "../../../client/index.ts";
import { goalSourceOf } from "../../../schema/goal/source.ts";
import { BudgetSpec } from "../../../schema/goal/spec.ts";
import { layered } from "../../../schema/settings/layers.ts";
import { budgetText } from "../../../schema/wording.ts";
import { UsageError } from "../../../util/errors.ts";
import { suggest } from "../../../util/suggest.ts";
import { line } from "../../text/line.ts";
import { standingLines } from "../../text/standing.ts";
import { field } from "../../text/summary.ts";
import type { Desk } from "../desk.ts";
import { nextInChat, nextLines } from "../next.ts";
import type { SlashCommand } from "../slash-command.ts";
import { editGoal } from "./goal-edit.ts";
import { splitFlags } from "./goal-flags.ts";

const VERBS: Record<string, (desk: Desk, rest: string) => unknown> = {
  pause,
  resume,
  edit: editGoal,
  budget,
  clear,
};
/** These take nothing, so `/goal clear the cache on logout` is an objective. */
const BARE = ["pause", "clear"];

export const goal: SlashCommand = {
  name: "goal",
  hint: "[OBJECTIVE|FILE]",
  description: `set a goal or show it; ${Object.keys(VERBS).join(", ")}`,
  words: Object.keys(VERBS),
  run(desk, argument) {
    if (argument === "") return show(desk);
    const [, verb = "", rest = ""] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
    // With no goal in hand, so is `/goal edit the docs until they build`.
    const isProse = rest !== "" && (BARE.includes(verb) || (verb !== "budget" && !desk.pursuit.unmet));
    return Object.hasOwn(VERBS, verb) && !isProse ? VERBS[verb]?.(desk, rest) : start(desk, argument);
  },
};

async function start(desk: Desk, argument: string): Promise<true> {
  desk.talk.expectSilence();
  const { words, terms } = splitFlags(argument);
  if (words === "") throw new UsageError("Say what you want: /goal make all tests pass");
  // A slip of the finger must not start hours of work.
  if (/^[a-z]+$/i.test(words))
    throw new UsageError(`An objective needs more than one word. ${suggest(words, Object.keys(VERBS))}`);
  await desk.pursuit.start(goalSourceOf(desk.options.here, words), {
    settings: layered(desk.terms.settings, terms.settings),
    overrides: layered(desk.terms.overrides, terms.overrides),
    carry: desk.conversation.id,
  });
  return true;
}

/** Also takes the goal in hand, so that what it says to type next reaches it. */
async function show(desk: Desk): Promise<void> {
  if (!desk.goal) {
    desk.tell(line("There is no goal. Set one with: /goal make all tests pass"));
    return;
  }
  const observed = await desk.pursuit.act(async (run) => client.status(run));
  const next = observed.status === "crashed" ? "/goal resume" : nextInChat(observed.state);
  desk.tell(...standingLines(observed), ...nextLines(next));
}

async function pause(desk: Desk): Promise<void> {
  const wasAtWork = desk.pursuit.isAtWork;
  await desk.pursuit.pause();
  if (!wasAtWork) desk.tell(line("The goal is not running. Go on with /goal resume."));
}

/** Words after it are a hint for the model. The model and the mode that were chosen in this chat apply. */
async function resume(desk: Desk, argument: string): Promise<true> {
  if (desk.isWorking) throw new UsageError("A model is already at work here.");
  if (desk.goal && !desk.pursuit.unmet) throw new UsageError("The goal is met. Set another with /goal.");
  const { words, terms } = splitFlags(argument);
  await desk.pursuit.resume({
    ...terms,
    settings: layered(desk.terms.settings, terms.settings),
    say: words || undefined,
  });
  return true;
}

/** Sets new totals. With no goal in hand, they are those of the conversation and of the next goal. */
async function budget(desk: Desk, argument: string): Promise<boolean> {
  const limits = Object.keys(BudgetSpec.shape).join("|");
  const { words, terms } = splitFlags(
    argument.replace(new RegExp(`(?<=^|\\s)(${limits})\\b`, "g"), "--max-$1"),
  );
  const { budget = {} } = terms.overrides;
  const isGiven = Object.keys(budget).length > 0;
  if (words !== "" || (argument !== "" && !isGiven))
    throw new UsageError("Name each limit and its new total, as in: /goal budget time 2h cost 5 steps 500");

  const { pursuit } = desk;
  const isForGoal = pursuit.unmet && (desk.newest?.goal || desk.newest?.ending?.outcome !== "exhausted");
  if (!isForGoal) {
    const overrides = layered(desk.terms.overrides, { budget });
    desk.terms = { ...desk.terms, overrides };
    desk.tell(field("Budget", `${budgetText(overrides.budget ?? {}) || "the default"}, from now on`));
    return false;
  }
  const given = { settings: {}, overrides: { budget } };
  const goesOn = isGiven && pursuit.unmet?.ending?.outcome === "exhausted";
  if (goesOn) await pursuit.resume(given);
  else if (isGiven) await pursuit.act((run) => client.changeTerms(run, given));
  if (desk.goal && !goesOn) desk.tell(field("Budget", budgetText(desk.goal.budget, desk.goal.spent)));
  return goesOn;
}

async function clear(desk: Desk): Promise<void> {
  await desk.pursuit.act(client.clear);
}
