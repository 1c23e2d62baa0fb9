import { basename } from "node:path";
import { firstOfEach, markdownAt, nameIn, type Source } from "./source.ts";

export interface PluginGoal {
  /** As `plugin:goal`. */
  name: string;
  path: string;
  source: Source;
}

export function pluginGoals(sources: readonly Source[]): PluginGoal[] {
  return firstOfEach(
    sources.flatMap((source) =>
      source.goals
        .flatMap(markdownAt)
        .map((path) => ({ name: nameIn(source, basename(path).replace(/\.md$/i, "")), path, source })),
    ),
  );
}
