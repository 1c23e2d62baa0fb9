import type { RunEvent } from "../events/event.ts";
import type { ItemStatus } from "../events/pursuit.ts";
import type { CheckResult, Verdict } from "../events/verification.ts";
import { type Check, type Goal, mayDraft } from "../goal/goal.ts";
import type { LifecycleState } from "./lifecycle.ts";
import type { PursuitState } from "./pursuit.ts";
import type { SpendState } from "./spend.ts";

export interface Item {
  text: string;
  status: ItemStatus;
  question?: string;
  /** The round in which it was last parked, and why. */
  parked?: { round: number; question: string };
  /** A plan split it off the objective. Otherwise it is of the user's checklist. */
  isMilestone?: true;
}

type Owner = Pick<Check, "item" | "drafted_in">;

export interface Draft extends Owner {
  path: string;
}

export interface GoalState {
  goal: Goal | null;
  /** The files of the checks that a model wrote, findings among them. */
  drafts: Draft[];
  /** The files as they were proven, before the newest follow-up. Its drafts must fail on these. */
  followUpTree: string | null;
  items: Item[];
  /** The item in hand, and how things stood when it was taken up. */
  item: { index: number; tree: string; seq: number; results: CheckResult[] } | null;
}

/** What is read of the rest of the state. */
type Context = Pick<LifecycleState, "after"> & SpendState & { latest: Verdict | null };

export const NO_GOAL: GoalState = { goal: null, drafts: [], followUpTree: null, items: [], item: null };

export function foldGoal(state: GoalState & Context, event: RunEvent): Partial<GoalState> | undefined {
  const mark = (index: number, change: Partial<Item>): Item[] =>
    state.items.map((item, at) => (at === index ? { ...item, ...change } : item));

  switch (event.type) {
    case "run.started":
      return { goal: event.goal, items: (event.goal?.items ?? []).map(untried) };
    case "run.resumed": {
      const again = (item: Item): Item =>
        isItemMet(item) ? item : { ...item, status: "todo", question: undefined };
      return { goal: event.goal, items: event.after === "blocked" ? state.items.map(again) : state.items };
    }
    case "goal.edited":
      return withGoal(state, event.goal);
    case "goal.extended":
      return withFollowUp(state, event.text);
    case "checks.drafted": {
      const item = state.item?.index;
      const { goal, drafts } = withoutDrafts(state, item);
      return {
        goal: goal && { ...goal, checks: [...goal.checks, ...event.checks] },
        drafts: [
          ...drafts,
          ...event.files.filter((path) => !has(drafts, path)).map((path) => ({ path, item })),
        ],
      };
    }
    case "findings.added": {
      const { goal, drafts } = state;
      const added = event.files.filter((path) => !has(drafts, path));
      return {
        goal: goal && { ...goal, checks: [...goal.checks, ...event.checks] },
        drafts: [...drafts, ...added.map((path): Draft => ({ path, drafted_in: "review" }))],
      };
    }
    case "finding.withdrawn": {
      const { goal, drafts } = state;
      return {
        goal: goal && { ...goal, checks: goal.checks.filter(({ name }) => name !== event.name) },
        drafts: drafts.filter(({ path }) => !event.files.includes(path)),
      };
    }
    case "milestones.planned":
      return {
        items: [
          ...state.items,
          ...event.milestones.map((text): Item => ({ ...untried(text), isMilestone: true })),
        ],
      };
    case "item.started":
      return {
        items: mark(event.item, { status: "doing" }),
        item: { index: event.item, tree: event.tree, seq: event.seq, results: state.latest?.results ?? [] },
      };
    case "item.finished": {
      const { status, question } = event;
      const parked = question === undefined ? undefined : { round: state.spent.rounds, question };
      return {
        ...(status === "parked" && withoutDrafts(state, event.item)),
        items: mark(event.item, { status, question, parked }),
        item: null,
      };
    }
    default:
      return undefined;
  }
}

/**
 * With an edited goal. An item whose text is the same keeps its standing and its drafts, wherever it now stands.
 * Checks that were drafted for another objective prove nothing of this one: only their files stay, to be drafted anew.
 * Findings become drafts like any other, since the review that stood behind them judged another goal.
 */
function withGoal(state: GoalState, edited: Goal): Partial<GoalState> {
  const formerPlaces: number[] = [];
  for (const text of edited.items)
    formerPlaces.push(state.items.findIndex((item, at) => item.text === text && !formerPlaces.includes(at)));
  const moved = <Owned extends Owner>(owned: Owned): Owned[] => {
    if (owned.item === undefined)
      return mayDraft(edited) && edited.items.length === 0 ? [{ ...owned, drafted_in: undefined }] : [];
    const item = formerPlaces.indexOf(owned.item);
    return item < 0 ? [] : [{ ...owned, item }];
  };
  const isReworded = edited.objective !== state.goal?.objective;
  const drafted = (state.goal?.checks ?? []).filter(
    ({ by, item }) => by === "model" && (item !== undefined || !isReworded),
  );
  const index = state.item ? formerPlaces.indexOf(state.item.index) : -1;
  return {
    goal: { ...edited, checks: [...edited.checks, ...drafted.flatMap(moved)] },
    drafts: state.drafts.flatMap(moved),
    items: edited.items.map((text, at) => state.items[formerPlaces[at] ?? -1] ?? untried(text)),
    item: state.item && index >= 0 ? { ...state.item, index } : null,
  };
}

/**
 * With a follow-up, for which the checks so far are not the whole goal. The drafts of work that was done must go on
 * passing, so the next draft does not replace them.
 */
function withFollowUp(
  { goal, drafts, after, latest }: GoalState & Context,
  text: string,
): Partial<GoalState> | undefined {
  if (!goal) return undefined;
  const kept = <Owned extends Owner>(owned: Owned): Owned =>
    after === "done" && isDraftOf(undefined, owned) ? { ...owned, drafted_in: "earlier request" } : owned;
  return {
    goal: {
      ...goal,
      objective: `${goal.objective}\n\n${text}`,
      source: "typed",
      checks: goal.checks.map((check) => (check.by === "model" ? kept(check) : check)),
    },
    drafts: drafts.map(kept),
    ...(after === "done" && { followUpTree: latest?.tree }),
  };
}

/** The files drafted for the item in hand, or for the goal if it is no checklist. */
export function ownDrafts({ drafts, item }: GoalState): string[] {
  return drafts.filter((draft) => isDraftOf(item?.index, draft)).map(({ path }) => path);
}

export function hasOwnChecks(state: GoalState): boolean {
  return (state.goal?.checks ?? []).some((check) => isOwnCheck(state, check));
}

/** Whether the worker drafted this check for the work in hand, so that its next draft replaces it. */
export function isOwnCheck({ item }: GoalState, check: Check): boolean {
  return check.by === "model" && isDraftOf(item?.index, check);
}

function isDraftOf(item: number | undefined, owner: Owner): boolean {
  return owner.item === item && owner.drafted_in === undefined;
}

function withoutDrafts(
  { goal, drafts }: GoalState,
  item: number | undefined,
): Pick<GoalState, "goal" | "drafts"> {
  return {
    goal: goal && {
      ...goal,
      checks: goal.checks.filter((check) => check.by !== "model" || !isDraftOf(item, check)),
    },
    drafts: drafts.filter((draft) => !isDraftOf(item, draft)),
  };
}

function has(drafts: readonly Draft[], path: string): boolean {
  return drafts.some((draft) => draft.path === path);
}

/** Whether the plan in hand may split the work into milestones. Each needs checks of its own. */
export function maySplit({ goal, items, stage }: GoalState & Pick<PursuitState, "stage">): boolean {
  return stage === "planning" && goal !== null && mayDraft(goal) && items.every(isItemMet);
}

/** A milestone that no command can show is left to the review of the whole. */
export function isItemMet({ status, isMilestone }: Item): boolean {
  return status === "proven" || (status === "unverified" && isMilestone === true);
}

function untried(text: string): Item {
  return { text, status: "todo" };
}
