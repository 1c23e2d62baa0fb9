import { dirname } from "node:path";
import { globSync } from "tinyglobby";
import { commandsOf } from "./commands/commands.ts";
import { FOREIGN_FOLDERS, instructionsIn, startingInstructions } from "./instructions/find.ts";
import { rulesOf } from "./instructions/rules.ts";
import { projectOwner } from "./place.ts";
import { pluginGoals } from "./plugin-goals.ts";
import { filesUnder } from "./source.ts";
import { sourcesOf } from "./sources.ts";
import { type Held, type ReadOptions, readReviewed } from "./trust/reviewed.ts";

/** Every file that a run in this workspace would hold back. */
export async function heldFiles(workspace: string): Promise<Held[]> {
  const held = new Map<string, Held>();
  const note = (file: Held): void => void held.set(file.path, file);
  const reading: ReadOptions = { warn: () => {}, onHeld: note };
  const sources = (await sourcesOf({ workspace })).filter(({ project }) => project);
  const owner = projectOwner(workspace);

  startingInstructions(workspace, reading);
  await rulesOf(workspace, reading);
  for (const folder of foldersWithInstructions(workspace)) instructionsIn(owner, folder, reading);
  await commandsOf(sources, reading);
  const others = [
    ...sources.flatMap(({ skills }) => skills.flatMap((folder) => filesUnder(folder))),
    ...pluginGoals(sources).map(({ path }) => path),
  ];
  for (const path of others) readReviewed(owner, path, reading);
  return [...held.values()];
}

function foldersWithInstructions(cwd: string): Set<string> {
  const files = globSync("**/{agents,claude}*.md", {
    cwd,
    absolute: true,
    dot: true,
    caseSensitiveMatch: false,
    followSymbolicLinks: false,
    ignore: FOREIGN_FOLDERS.filter((name) => name !== ".claude").map((name) => `**/${name}/**`),
  });
  return new Set(files.map((file) => dirname(file).replace(/\/\.claude$/, "")));
}
