import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { UsageError, unlessMissing } from "./errors.ts";

/** A cloned link could have us read any file of the user's. */
export function refusePlantedLink(workspace: string, path: string): void {
  if (!leadsAway(workspace, path)) return;
  throw new UsageError(
    `${path} is a link that leads outside the workspace, so it is not read. Put a copy in its place.`,
  );
}

function leadsAway(workspace: string, path: string): boolean {
  const stepsTo = (file: string): string[] => relative(workspace, file).split(sep);
  const named = resolve(workspace, path);
  const real = unlessMissing(() => realpathSync(named));
  if (real === undefined || real === named || stepsTo(named)[0] === "..") return false;
  return stepsTo(real)[0] === ".." || stepsTo(real).includes(".git");
}
