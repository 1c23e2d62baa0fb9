import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { workbench } from "./workbench.ts";

const CALLS = {
  read_file: {},
  glob: { pattern: "*" },
  grep: { pattern: "secret" },
  edit: { old_string: "secret", new_string: "changed" },
  write: { content: "changed" },
};

const WAYS_OUT = {
  "..": () => "../outside/secret.txt",
  ".. behind a folder that does not exist": () => "none/../../outside/secret.txt",
  "an absolute path": (home) => join(home, "outside/secret.txt"),
  "a folder whose name starts like the workspace's": (home) => join(home, "project-two/secret.txt"),
  "a symlink": () => "link.txt",
  "a chain of symlinks": () => "chain.txt",
  "a dangling symlink": () => "dangling.txt",
  "a linked parent": () => "linked/secret.txt",
  "a new file under a linked parent": () => "linked/new/file.txt",
  ".. after a link": () => "linked/../outside/secret.txt",
};

function linked() {
  const w = workbench({ "inside.txt": "plain\n" });
  writeFiles(w.home, { "project-two/secret.txt": "secret\n" });
  const links = {
    "link.txt": "../outside/secret.txt",
    "chain.txt": "link.txt",
    "dangling.txt": "../outside/new.txt",
    linked: "../outside",
    "alias.txt": "inside.txt",
    loop: "loop",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(w.workspace, name));
  return w;
}

describe.each(Object.entries(CALLS))("%s", (tool, args) => {
  test.each(Object.entries(WAYS_OUT))("does not leave the workspace by %s", async (_, pathFrom) => {
    const w = linked();
    await expect(w.use(tool, { ...args, path: pathFrom(w.home) })).rejects.toThrow("outside the workspace");
    expect(readdirSync(join(w.home, "outside"))).toEqual(["secret.txt"]);
    expect(readFileSync(join(w.home, "outside/secret.txt"), "utf8")).toBe("secret\n");
  });

  test("neither follows a loop of links nor waits on a pipe", async () => {
    const w = linked();
    execaSync("mkfifo", [join(w.workspace, "pipe")]);
    await expect(w.use(tool, { ...args, path: "loop" })).rejects.toThrow("loop of symbolic links");
    await expect(w.use(tool, { ...args, path: "pipe" })).rejects.toThrow("not a regular file");
  });
});

test("a search of the whole workspace follows no link, and a pattern cannot lead out", async () => {
  const w = linked();
  expect(await w.use("grep", { pattern: "secret" })).toMatch(/^No matches/);
  expect(await w.use("glob", { pattern: "**/*" })).toMatch(/^inside.txt\n(?![\s\S]*secret)/);
  await expect(w.use("glob", { pattern: "../outside/*" })).rejects.toThrow("outside the workspace");
  await expect(w.use("glob", { pattern: `${w.home}/outside/*` })).rejects.toThrow("outside the workspace");
});

test("an output's id cannot be a path", async () => {
  await expect(linked().use("read_file", { path: "output:../outside/secret" })).rejects.toThrow("not the id");
});

test("a link and an absolute path that stay inside work, and the link stays a link", async () => {
  const w = linked();
  await w.use("edit", { path: join(w.workspace, "alias.txt"), old_string: "plain", new_string: "changed" });
  expect(w.read("inside.txt")).toBe("changed\n");
  await w.use("write", { path: "inside.txt", content: "again\n" });
  expect(w.read("alias.txt")).toBe("again\n");
});
