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
import { nextInChat, nextLines } from "../next.ts";
import type { ChatSession, SlashCommand } from "../session.ts";
import { editGoal } from "./goal-edit.ts";
import { splitFlags } from "./goal-flags.ts";

const VERBS: Record<string, (session: ChatSession, rest: string) => unknown> = {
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
  run(session, argument) {
    if (argument === "") return show(session);
    const [, verb = "", rest = ""] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
    // With no goal in hand, so is `/goal edit the docs until they build`.
    const inHand = verb === "resume" ? session.goal : session.activeGoal.unmet;
    const isProse = rest !== "" && (BARE.includes(verb) || (verb !== "budget" && !inHand));
    return Object.hasOwn(VERBS, verb) && !isProse ? VERBS[verb]?.(session, rest) : start(session, argument);
  },
};

async function start(session: ChatSession, argument: string): Promise<true> {
  session.activeConversation.refuseIfReplying();
  const { words, terms } = splitFlags(argument);
  if (words === "") throw new UsageError("Say what you want: /goal make all tests pass");
  // A slip of the finger must not start hours of work.
  if (/^[a-z]+$/i.test(words))
    throw new UsageError(`An objective needs more than one word. ${suggest(words, Object.keys(VERBS))}`);
  const source = goalSourceOf(session.options.here, words);
  await session.withNotes((notes) =>
    session.activeGoal.start(source, {
      settings: layered(session.terms.settings, terms.settings),
      overrides: layered(session.terms.overrides, terms.overrides),
      carry: session.conversation.id,
      notes,
    }),
  );
  return true;
}

/** Also takes the goal in hand, so that what it says to type next reaches it. */
async function show(session: ChatSession): Promise<void> {
  if (!session.goal) {
    session.tell(line("There is no goal. Set one with: /goal make all tests pass"));
    return;
  }
  const observed = await session.activeGoal.act(async (run) => client.status(run));
  const next = observed.status === "crashed" ? "/goal resume" : nextInChat(observed.state);
  session.tell(...standingLines(observed), ...nextLines(next));
}

async function pause(session: ChatSession): Promise<void> {
  const wasAtWork = session.activeGoal.isAtWork;
  await session.activeGoal.pause();
  if (!wasAtWork) session.tell(line("The goal is not running. Go on with /goal resume."));
}

/** Words after it are a hint, or a follow-up to a goal that is met. The model and mode chosen in this chat apply. */
async function resume(session: ChatSession, argument: string): Promise<true> {
  if (session.isWorking) throw new UsageError("A model is already at work here.");
  const { words, terms } = splitFlags(argument);
  const isFollowUp = session.goal !== undefined && !session.activeGoal.unmet;
  if (isFollowUp && words === "")
    throw new UsageError(
      "The goal is met. Add to it with /goal resume MORE WORK, or set another with /goal.",
    );
  await session.withNotes((notes) =>
    session.activeGoal.resume({
      ...terms,
      settings: layered(session.terms.settings, terms.settings),
      say: words || undefined,
      notes,
      isFollowUp,
    }),
  );
  return true;
}

/** Sets new totals. With no goal in hand, they are those of the conversation and of the next goal. */
async function budget(session: ChatSession, argument: string): Promise<boolean> {
  const limits = Object.keys(BudgetSpec.shape).join("|");
  const { words, terms } = splitFlags(
    argument.replace(new RegExp(`(?<=^|\\s)(${limits})\\b`, "g"), "--max-$1"),
  );
  const { budget = {} } = terms.overrides;
  const isGiven = Object.keys(budget).length > 0;
  if (words !== "" || (argument !== "" && !isGiven))
    throw new UsageError("Name each limit and its new total, as in: /goal budget time 2h cost 5 steps 500");

  const { activeGoal } = session;
  const isForGoal =
    activeGoal.unmet && (session.newest?.goal || session.newest?.ending?.outcome !== "exhausted");
  if (!isForGoal) {
    const overrides = layered(session.terms.overrides, { budget });
    session.terms = { ...session.terms, overrides };
    session.tell(field("Budget", `${budgetText(overrides.budget ?? {}) || "the default"}, from now on`));
    return false;
  }
  const given = { settings: {}, overrides: { budget } };
  const goesOn = isGiven && activeGoal.unmet?.ending?.outcome === "exhausted";
  if (goesOn) await activeGoal.resume(given);
  else if (isGiven) await activeGoal.act((run) => client.changeTerms(run, given));
  if (session.goal && !goesOn)
    session.tell(field("Budget", budgetText(session.goal.budget, session.goal.spent)));
  return goesOn;
}

async function clear(session: ChatSession): Promise<void> {
  await session.activeGoal.act(client.clear);
}
