import type { Stats } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Git } from "../git.ts";
import { foldersOf, onDisk } from "../names.ts";
import { prefixOf, type Repository, repositoryAround, repositoryAt, textOf } from "../repository.ts";
import type { Ledger } from "./ledger.ts";
import { isDenied, outerRules, type Scan, type Scope, scan } from "./scan.ts";
import { type Seed, seedsFrom, trackedIn } from "./seed.ts";
import type { Start } from "./start.ts";

export interface Survey extends Scan {
  start: Start;
  /** Files whose bytes the store already has. */
  seeds: Seed[];
}

/** The first scan, which also asks each repository what it tracks and ignores. */
export async function survey(
  store: string,
  ledger: Ledger,
  place: Pick<Scope, "workspace" | "listings" | "excluded">,
): Promise<Survey> {
  const { workspace } = place;
  const seeding: Promise<Seed[]>[] = [];

  /** Gives the repository's excludes. */
  async function enter(repository: Repository | undefined, folder: string): Promise<string> {
    const git = new Git(join(workspace, folder));
    const [excludes, tracked] = await Promise.all([
      excludesOf(git, repository),
      repository ? trackedIn(git, repository, folder) : [],
    ]);
    for (const { path, isSubmodule } of tracked) ledger.hold(isSubmodule ? `${path}/` : path);
    if (repository) seeding.push(seedsFrom(git, repository, tracked, folder, store).catch(() => []));
    return excludes;
  }

  const around = repositoryAround(workspace);
  const start: Start = {
    v: 1,
    umask: process.umask(),
    gitDir: around?.gitDir,
    ...rulesAbove(workspace, around, await enter(around, ""), ledger),
    rules: {},
    nested: {},
    ignored: [],
    tooLarge: [],
    folders: {},
  };

  async function onFolder(folder: string, names: readonly string[], { mode }: Stats): Promise<void> {
    const isUsual = names.length > 0 && (mode & 0o777) === (0o777 & ~start.umask);
    if (folder && !isUsual) start.folders[folder] = mode & 0o7777;
    if (names.includes(".gitignore")) start.rules[folder] = textOf(onDisk(workspace, `${folder}.gitignore`));
    const nested = folder && names.includes(".git") && repositoryAt(resolve(workspace, folder));
    if (nested) start.nested[folder] = await enter(nested, folder);
  }

  const found = await scan({ ...place, start, held: ledger.held, onFolder });
  start.ignored = [...found.ignored, ...found.unreadable, ...found.tooLarge];
  start.tooLarge = found.tooLarge;
  start.unreadable = [...found.unreadable, ...found.ignored.filter((path) => isDenied(workspace, path))];
  return { ...found, start, seeds: (await Promise.all(seeding)).flat() };
}

/** The user's global excludes, then the repository's own. */
async function excludesOf(git: Git, repository: Repository | undefined): Promise<string> {
  const named = await git.ask(["config", "--path", "--get", "core.excludesFile"]);
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  const global = textOf(resolve(repository?.root ?? git.cwd, named ?? usual));
  return repository ? `${global}\n${textOf(join(repository.commonDir, "info", "exclude"))}` : global;
}

function rulesAbove(
  workspace: string,
  repository: Repository | undefined,
  excludes: string,
  { held }: Ledger,
): Pick<Start, "prefix" | "outerRules"> {
  const prefix = repository ? prefixOf(repository, workspace) : "";
  if (!repository || prefix === "") return { prefix, outerRules: [["", excludes]] };
  const files = ["", ...foldersOf(prefix)].map((folder): [string, string] => [
    folder,
    textOf(join(repository.root, folder, ".gitignore")),
  ]);
  const above: Start["outerRules"] = [["", excludes], ...files];
  // A folder that the repository around it ignores whole, as one of dotfiles does, is a project of its own.
  const isDisowned = held.size === 0 && outerRules({ prefix: "", outerRules: above }).ignores(prefix);
  return isDisowned ? { prefix: "", outerRules: [] } : { prefix, outerRules: above };
}
