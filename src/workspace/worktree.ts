import { constants, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { UsageError } from "../config/errors.ts";
import { stateFolder } from "../config/folders.ts";
import type { Worktree } from "../events/snapshots.ts";
import { Git } from "./git.ts";
import { OWN_FOLDER } from "./paths.ts";
import { prefixOf, type Repository, repositoryAround, repositoryAt } from "./repository.ts";

const SECRETS = /(^|\/)\.env(\.[^/]*)?$/;
/** Packages that work wherever they are put. A Python environment does not: it would import the original's code. */
const PACKAGES = /(^|\/)(node_modules|vendor)\/$/;

export interface WorktreeChoice {
  /** By default `untildone/<id>`. It must be new. */
  branch?: string;
  /** Where it starts; by default HEAD. */
  ref?: string;
}

/** Decides where a run's own checkout will be, and finds what would keep it from being made. */
export async function planWorktree(
  origin: string,
  id: string,
  { branch = `untildone/${id}`, ref = "HEAD" }: WorktreeChoice = {},
): Promise<{ worktree: Worktree; workspace: string }> {
  const repository = requireRepository(origin, "--worktree");
  const git = new Git(origin);
  const resolve = (name: string): Promise<string | undefined> =>
    git.ask(["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
  const prefix = prefixOf(repository, origin);

  const base = await resolve(`${ref}^{commit}`);
  if (!base && ref !== "HEAD") throw new UsageError(`${repository.root} has no commit "${ref}".`);
  if (!base || !(await resolve(`${base}:${prefix}`)))
    throw new UsageError(
      `A worktree starts from a commit, and nothing in ${origin} is in one. Commit, or drop --worktree.`,
    );
  if (!(await git.ask(["check-ref-format", "--branch", branch])))
    throw new UsageError(`"${branch}" cannot be the name of a branch.`);
  if (await resolve(`refs/heads/${branch}`))
    throw new UsageError(`${repository.root} already has a branch ${branch}. Delete or rename it.`);

  const all = join(stateFolder(), "worktrees");
  mkdirSync(all, { recursive: true, mode: 0o700 });
  // The same last name, since tools such as Docker Compose take the project's name from it.
  const root = join(realpathSync(all), id, basename(repository.root));
  return { worktree: { origin, root, branch, base }, workspace: join(root, prefix, ".").replace(/\/$/, "") };
}

export function requireRepository(folder: string, flag: string): Repository {
  const repository = repositoryAround(folder);
  if (repository) return repository;
  throw new UsageError(
    `${flag} needs a git repository, and ${folder} is in none. Make one with git init, or pass --no-${flag.slice(2)}.`,
  );
}

/** Makes the checkout, over whatever an attempt that was cut short has left. */
export async function addWorktree(worktree: Worktree): Promise<void> {
  const { origin, root, branch, base } = worktree;
  if (existsSync(root)) await removeWorktree(worktree);
  await new Git(origin).text(["worktree", "add", "--quiet", "-B", branch, root, base]);
  await addSubmodules(requireRepository(origin, "--worktree").root, root);
}

/** Removes the checkout, and its branch unless that has commits. */
export async function removeWorktree({ origin, root, branch, base }: Worktree): Promise<void> {
  const git = new Git(origin);
  rmSync(dirname(root), { recursive: true, force: true });
  await git.ask(["worktree", "remove", "--force", "--force", root]);
  await git.ask(["update-ref", "-d", `refs/heads/${branch}`, base]);
}

/** Copies the ignored files that a project needs to run. Gives the user's uncommitted work, which stays behind. */
export async function furnishWorktree(
  { origin, root }: Worktree,
  { packages }: { packages: boolean },
): Promise<string[]> {
  const top = requireRepository(origin, "--worktree").root;
  const status = await new Git(top, { GIT_OPTIONAL_LOCKS: "0" }).text([
    "status",
    "-z",
    "--no-renames",
    "--untracked-files=normal",
    "--ignored=matching",
  ]);
  const uncommitted: string[] = [];
  for (const [, mark, path = ""] of status.matchAll(/(..) ([^\0]+)\0/g)) {
    const isNeeded = mark === "!!" && (SECRETS.test(path) || (packages && PACKAGES.test(path)));
    if (isNeeded) await copy(join(top, path), join(root, path));
    else if (mark !== "!!" && !path.includes(`${OWN_FOLDER}/`)) uncommitted.push(path);
  }
  return uncommitted;
}

/** A copy and not a link, so that what the run installs never reaches the user's folder. */
async function copy(from: string, to: string): Promise<void> {
  rmSync(to, { recursive: true, force: true });
  await cp(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    mode: constants.COPYFILE_FICLONE,
  });
}

/** Cloned from the user's own checkouts of them, so that no network is needed. */
async function addSubmodules(from: string, to: string): Promise<void> {
  if (!existsSync(join(to, ".gitmodules"))) return;
  const git = new Git(to);
  const listing = await git.text(["ls-files", "-z", "--stage"]);
  for (const [, commit = "", path = ""] of listing.matchAll(/(?<=^|\0)160000 (\w+) \d\t([^\0]+)/g)) {
    if (!repositoryAt(join(from, path))) continue;
    await git.text(["clone", "--quiet", "--no-checkout", join(from, path), join(to, path)]);
    await new Git(join(to, path)).text(["checkout", "--quiet", "--detach", commit]);
    await addSubmodules(join(from, path), join(to, path));
  }
}
