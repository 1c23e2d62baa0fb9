import { isLive, observe } from "../run/status.ts";
import { layered } from "../schema/settings/layers.ts";
import type { Settings } from "../schema/settings/schema.ts";
import type { Observed } from "../schema/status.ts";
import { RunFolder } from "../store/run-folder.ts";
import { loadSettings } from "../store/settings/load.ts";
import { list, runsAt } from "./stored/catalog.ts";
import type { Span } from "./stored/span.ts";

/** The newest goal at `here`, unless the user has cleared it. */
export function goalAt(here: string): Observed | undefined {
  const newest = runsAt(here).find(({ start }) => start.kind === "goal");
  const observed = newest && observe(newest.folder);
  return observed?.state.isCleared ? undefined : observed;
}

/** What there is of the conversation `id` at `here`. One in which nothing was said is known only to a goal set in it. */
export function conversationAt(here: string, id: string): "turns" | "goal" | undefined {
  const runs = runsAt(here);
  const own = runs.find(({ folder }) => folder.id === id)?.start;
  if (own) return own.kind === "conversation" && own.workspace === here ? "turns" : undefined;
  return list(here).runs.some(({ state }) => state.goal && state.carriedFrom === id) ? "goal" : undefined;
}

/** The id of the goal that is being pursued at `here`. */
export function goalAtWork(here: string): string | undefined {
  return runsAt(here).find(({ start, folder }) => start.kind === "goal" && isLive(folder))?.folder.id;
}

/** What a run has changed, as a patch: up to its newest snapshot, or while it works, to the files as they are. */
export async function diff(run: string): Promise<string> {
  const span = await spanNow(run);
  return span ? span.snapshots.diff(span.from, span.to) : "";
}

/** The tree at which that patch ends. Null before the first snapshot. */
export async function newestTree(run: string): Promise<string | null> {
  return (await spanNow(run))?.to ?? null;
}

async function spanNow(run: string): Promise<Span | undefined> {
  const { spanOf } = await import("./stored/span.ts");
  return spanOf(observe(new RunFolder(run)));
}

/** The settings that a new run at `here` would have. */
export function settingsAt(here: string, given: Settings): Promise<Settings> {
  return loadSettings(here, given);
}

/** The `given` settings over those that a run has stored. */
export async function settingsOver(here: string, stored: Settings, given: Settings): Promise<Settings> {
  const { stillHolding } = await import("../model/resumed-settings.ts");
  return layered(await stillHolding(stored, given, here), given);
}

/** The `given` settings with a change. Throws a `UsageError` if no run at `here` could start with them. */
export async function settingsAfter(here: string, given: Settings, changed: Settings): Promise<Settings> {
  const { checkRequest } = await import("../run/opening.ts");
  const settings = await settingsOver(here, given, changed);
  const request = { kind: "conversation", workspace: here, settings, overrides: {} } as const;
  await checkRequest(new RunFolder(RunFolder.newId()), request);
  return settings;
}
