import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { OWN_FOLDER } from "./paths.ts";

export interface Change {
  path: string;
  status: "added" | "modified" | "deleted";
}

/** The workspace's files over time, as trees in a git store of our own. The user's repository is never touched. */
export class Snapshots {
  constructor(
    private readonly store: string,
    private readonly workspace: string,
    /** Files of ours outside our own folder, relative to the workspace. No snapshot holds them. */
    private readonly excluded: readonly string[] = [],
  ) {}

  /** Stores the files as they are now, and gives the hash of their tree. */
  async take(): Promise<string> {
    if (!existsSync(join(this.store, "info", "ready"))) await this.#create();
    rmSync(join(this.store, "index.lock"), { force: true });
    await this.#git(["add", "--all"]);
    return (await this.#git(["write-tree"])).toString().trim();
  }

  /** Turns files that are as in `from` into `to`. Running it again after a kill finishes the job. */
  async restore(from: string, to: string): Promise<void> {
    await this.#git(["read-tree", "--reset", from]);
    await this.#git(["read-tree", "--reset", "-u", to]);
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const listing = await this.#git(["diff-tree", "-r", "-z", "--name-status", from, to]);
    return [...listing.toString().matchAll(/(.)\0([^\0]+)\0/g)].map(([, letter, path = ""]) => ({
      path,
      status: letter === "A" ? "added" : letter === "D" ? "deleted" : "modified",
    }));
  }

  async diff(from: string, to: string, paths: readonly string[] = []): Promise<string> {
    return (
      await this.#git(["--literal-pathspecs", "diff-tree", "-p", "-M", from, to, "--", ...paths])
    ).toString();
  }

  /** Lines added and removed in each changed file. A binary file counts none. */
  async stat(from: string, to: string): Promise<{ path: string; added: number; removed: number }[]> {
    const listing = await this.#git(["diff-tree", "-r", "-z", "--numstat", from, to]);
    return [...listing.toString().matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)].map(
      ([, added, removed, path = ""]) => ({
        path,
        added: Number(added) || 0,
        removed: Number(removed) || 0,
      }),
    );
  }

  /** The tree `base`, with these files as they are in `from`: absent, if absent there. */
  async graft(base: string, from: string, paths: readonly string[]): Promise<string> {
    if (paths.length === 0) return base;
    const env = { GIT_DIR: this.store, GIT_INDEX_FILE: join(this.store, "graft-index") };
    const kept = await this.#git(["--literal-pathspecs", "ls-tree", "-r", "-z", from, "--", ...paths]);
    const input = paths.map((path) => `0 ${"0".repeat(40)}\t${path}\0`).join("") + kept.toString();
    await execa("git", ["read-tree", base], { env });
    await execa("git", ["update-index", "-z", "--index-info"], { env, input });
    return (await execa("git", ["write-tree"], { env })).stdout;
  }

  /** What was ignored at the first snapshot, and so is in none. Folders end in "/". */
  async ignoredAtStart(): Promise<string[]> {
    return readFileSync(join(this.store, "info", "ready"), "utf8")
      .split("\0")
      .filter(Boolean);
  }

  /** Every file and link in `tree`, relative to the workspace. */
  async list(tree: string): Promise<string[]> {
    return (await this.#git(["ls-tree", "-r", "-z", "--name-only", tree]))
      .toString()
      .split("\0")
      .filter(Boolean);
  }

  /** Undefined if `tree` has no such file. */
  read(tree: string, path: string): Promise<Buffer | undefined> {
    return this.#git(["cat-file", "blob", `${tree}:${path}`]).catch(() => undefined);
  }

  /** Writes the files of `tree` into an empty folder. */
  async export(tree: string, folder: string): Promise<void> {
    const env = {
      GIT_DIR: this.store,
      GIT_WORK_TREE: folder,
      GIT_INDEX_FILE: join(this.store, "export-index"),
    };
    rmSync(env.GIT_INDEX_FILE, { force: true });
    await execa("git", ["read-tree", "--reset", "-u", tree], { cwd: folder, env });
  }

  async #create(): Promise<void> {
    mkdirSync(join(this.store, "info"), { recursive: true });
    await this.#git(["init", "--quiet", "--template="]);
    writeFileSync(join(this.store, "info", "attributes"), "* -text -filter -ident -working-tree-encoding\n");
    writeFileSync(join(this.store, "info", "exclude"), `/${OWN_FOLDER}/\n`);
    // Frozen, so that what is ignored now stays out whatever becomes of the rules.
    const ignored = await this.#git([
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
    ]);
    const rules = [...ignored.toString().split("\0"), ...this.excluded]
      .filter(Boolean)
      .map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
    writeFileSync(join(this.store, "info", "exclude"), [`/${OWN_FOLDER}/`, ...rules].join("\n"));
    writeFileSync(
      join(this.store, "info", "ready"),
      ignored.toString().replaceAll(/(^|\0)\.untildone\/[^\0]*/g, ""),
    );
  }

  async #git(args: string[]): Promise<Buffer> {
    const { stdout } = await execa("git", args, {
      cwd: this.workspace,
      env: { GIT_DIR: this.store, GIT_WORK_TREE: this.workspace, GIT_INDEX_FILE: join(this.store, "index") },
      encoding: "buffer",
      stripFinalNewline: false,
      stdin: "ignore",
    });
    return Buffer.from(stdout);
  }
}
