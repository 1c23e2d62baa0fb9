import { wasCutShort } from "../schema/events/pursuit.ts";
import { isOutside, recallsThread } from "../schema/fold/agent.ts";
import { hasOwnChecks, maySplit } from "../schema/fold/goal.ts";
import type { RunState } from "../schema/fold/state.ts";
import { threadOf } from "../schema/fold/threads.ts";
import { planText } from "../schema/wording.ts";
import { oneLine } from "../util/format.ts";
import { notices } from "./notices.ts";
import draftIfUncovered from "./prompts/draft-if-uncovered.md";
import draftNeeded from "./prompts/draft-needed.md";
import draftRevise from "./prompts/draft-revise.md";
import milestonesPrompt from "./prompts/milestones.md";
import planPrompt from "./prompts/plan.md";
import roundPrompt from "./prompts/round.md";
import conversationPrompt from "./prompts/system-conversation.md";
import customPrompt from "./prompts/system-custom.md";
import goalPrompt from "./prompts/system-goal.md";
import { servicesText } from "./services-text.ts";
import { fill, paragraphs, section } from "./template.ts";

/** In characters. The plan of a shorter objective is not told of milestones, though it may still set them. */
const LARGE_OBJECTIVE = 1000;

/** The objective stands here because no compaction, ours or a server's, drops the system text. */
export function systemText({ goal }: RunState, instructions: string, { isCode = true } = {}): string {
  return goal
    ? fill(isCode ? goalPrompt : customPrompt, {
        objective: goal.objective,
        instructions: goal.services?.length ? paragraphs(servicesText(goal), instructions) : instructions,
      })
    : fill(conversationPrompt, { instructions });
}

export function planBrief(state: RunState): string {
  return planRequest(
    state,
    paragraphs(itemText(state), ...state.notices, deadEndsText(state), checksText(state)),
  );
}

export function roundBrief(state: RunState, round: number): string {
  const checks = checksText(state);
  const isShown =
    state.justPlanned &&
    recallsThread(state) &&
    threadOf(state).messages.some(({ role, text }) => role === "user" && text.includes(checks));
  return fill(roundPrompt, {
    round,
    situation: paragraphs(
      itemText(state),
      ...state.notices,
      wasCutWhilePassing(state) && notices.cutShort(),
      isShown ? checksText(state, { brief: true }) : checks,
    ),
  });
}

/** What a compaction puts back word for word. */
export function essentials(state: RunState): string {
  return paragraphs(
    memory(state),
    itemText(state),
    section("Your plan", planText(state.plan)),
    deadEndsText(state),
    checksText(state),
    state.stage === "planning" ? planRequest(state, "") : "",
  );
}

/** What a fresh context opens with. The plan's brief, which follows it, has the rest. */
export function memory({ said, notes, protectionBrief }: RunState): string {
  return paragraphs(
    section("What the user has said", said.join("\n\n")),
    section("Your notes", notes),
    protectionBrief,
  );
}

function wasCutWhilePassing({ turnEnd, latest }: RunState): boolean {
  return latest?.passed === true && wasCutShort(turnEnd);
}

function planRequest(state: RunState, situation: string): string {
  const isLarge = (state.goal?.objective.length ?? 0) > LARGE_OBJECTIVE || state.goal?.new_project;
  const offersSplit = isLarge && !isOutside(state) && maySplit({ ...state, stage: "planning" });
  return fill(planPrompt, {
    situation,
    drafting: paragraphs(offersSplit && milestonesPrompt.trim(), draftingText(state).trim()),
  });
}

function draftingText(state: RunState): string {
  if (state.attempt && !state.item) return "";
  if (hasOwnChecks(state)) return draftRevise;
  if (state.item || state.goal?.checks.length === 0) return draftNeeded;
  return state.goal?.source === "typed" ? draftIfUncovered : "";
}

function itemText({ item, items }: RunState): string {
  const { text, isMilestone, parked } = (item && items[item.index]) ?? {};
  if (!item || !text) return "";
  // A checklist stands in the objective. Milestones stand nowhere else.
  const all = items.map((one, at) => `${at + 1}. ${oneLine(one.text, 200)} (${one.status})`).join("\n");
  return paragraphs(
    isMilestone && section("The milestones", all),
    section(
      `${isMilestone ? "Milestone" : "Item"} ${item.index + 1} of ${items.length}: do this one alone`,
      text,
    ),
    parked &&
      `You stopped at this one before, and your work on it was taken back. What the user has said may answer why:\n${parked.question}`,
  );
}

function deadEndsText({ progress }: RunState): string {
  return section(
    "What has been tried, and did not work",
    progress.deadEnds.map((line) => `- ${line}`).join("\n"),
  );
}

/** If `brief`, without the output, which the model has further up. */
export function checksText(
  { goal, latest, item }: RunState,
  { brief = false, withHidden = true } = {},
): string {
  const results = (latest?.results ?? []).flatMap(({ name, passed, summary, digest, hidden }) => {
    const check = goal?.checks.find((check) => check.name === name);
    if (!check || hidden === "waiting" || (check.hidden && !withHidden)) return [];
    if (check.hidden)
      return `${passed ? "PASSES" : "FAILS"}: ${name}. It is hidden: it tests the same goal with cases that you cannot see.`;
    // A long list would otherwise repeat every finished item's check at every round.
    if (passed && check.item !== undefined && check.item !== item?.index) return [];
    const shown = check.run && check.run !== name ? `${name} (${check.run})` : name;
    return `${passed ? "PASSES" : "FAILS"}: ${shown}: ${summary}\n${brief && digest ? "Its output is above." : digest}`.trim();
  });
  return section("The checks, as they were just run", results.join("\n\n"));
}
