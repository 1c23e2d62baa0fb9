import { constants, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { Worktree } from "../schema/events/snapshots.ts";
import { UsageError } from "../util/errors.ts";
import { stateFolder } from "../util/folders.ts";
import { takeLock, workspaceLockPath } from "../util/lock.ts";
import { Git } from "./git.ts";
import { OWN_FOLDER } from "./paths.ts";
import { prefixOf, type Repository, repositoryAround, repositoryAt } from "./repository.ts";

const SECRETS = /(^|\/)\.env(\.[^/]*)?$/;
/** Packages that work wherever they are put. A Python environment does not: it would import the original's code. */
const PACKAGES = /(^|\/)(node_modules|vendor)\/$/;

/** Decides where a run's own checkout will be, and finds what would keep it from being made. */
export async function planWorktree(
  origin: string,
  id: string,
  ref = "HEAD",
): Promise<{ worktree: Worktree; workspace: string }> {
  const repository = requireRepository(origin, "--worktree");
  const branch = `untildone/${id}`;
  const git = new Git(origin);
  const find = (name: string): Promise<string | undefined> =>
    git.ask(["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
  const prefix = prefixOf(repository, origin);

  const base = await find(`${ref}^{commit}`);
  if (!base && ref !== "HEAD") throw new UsageError(`${repository.root} has no commit "${ref}".`);
  if (!base || (prefix && !(await find(`${base}:${prefix}`))))
    throw new UsageError(
      `A worktree starts from a commit, and nothing in ${origin} is in one. Commit, or drop --worktree.`,
    );
  if (await find(`refs/heads/${branch}`))
    throw new UsageError(`${repository.root} already has a branch ${branch}. Delete or rename it.`);

  const { root, workspace } = worktreeFolders(origin, id);
  return { worktree: { origin, root, branch, base }, workspace };
}

/** The top of a run's own checkout on this machine, and the folder in it that stands for `origin`. */
export function worktreeFolders(origin: string, id: string): { root: string; workspace: string } {
  const repository = requireRepository(origin, "--worktree");
  const all = worktreesFolder();
  mkdirSync(all, { recursive: true, mode: 0o700 });
  // The same last name, since tools such as Docker Compose take the project's name from it.
  const root = join(realpathSync(all), id, basename(repository.root));
  return { root, workspace: resolve(root, prefixOf(repository, origin)) };
}

export function worktreesFolder(): string {
  return join(stateFolder(), "worktrees");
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
  const add = ["worktree", "add", "--quiet", "--no-checkout", "-B", branch, root, base];
  await inTurnAt(origin, () => new Git(origin).text(add));
  await new Git(root).text(["reset", "--quiet", "--hard", "--no-recurse-submodules"]);
  await addSubmodules(requireRepository(origin, "--worktree").root, root);
}

/** Removes the checkout, and its branch unless that has commits. */
export async function removeWorktree({ origin, root, branch, base }: Worktree): Promise<void> {
  const git = new Git(origin);
  rmSync(dirname(root), { recursive: true, force: true });
  await inTurnAt(origin, async () => {
    await git.ask(["worktree", "remove", "--force", "--force", root]);
    await git.ask(["update-ref", "-d", `refs/heads/${branch}`, base]);
  });
}

/** Waits for our other processes. Git fails on a worktree that is half made or half removed, even in a fetch. */
export async function inTurnAt<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const shared = repositoryAround(folder)?.commonDir ?? folder;
  const lock = await takeLock(workspaceLockPath(shared), String(process.pid), Number.POSITIVE_INFINITY);
  try {
    return await work();
  } finally {
    lock?.release();
  }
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
