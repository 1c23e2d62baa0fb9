import { describe, expect, test } from "vitest";
import { FIX, RUN_TINY, TINY, world } from "../support/in-process.ts";
import { acting, bash, call } from "../support/script.ts";

describe("the progress file", () => {
  test("is refused if it is the user's own, and taken over if a run wrote it", async () => {
    const w = await world({ script: acting([FIX]) });
    w.write({ "PROGRESS.md": "mine\n" });
    const { exitCode, stderr } = await w.cli(...RUN_TINY, "--progress", "PROGRESS.md");
    expect([exitCode, stderr, w.read("PROGRESS.md")]).toEqual([
      2,
      expect.stringContaining("did not write"),
      "mine\n",
    ]);
    for (const _ of [1, 2]) expect((await w.cli(...RUN_TINY, "--progress", "OURS.md")).exitCode).toBe(0);
  });

  test("holds escape codes, and lines that look like ours, as inert text", async () => {
    const reason = "\x1b[2J\x1b]0;title\x07stuck\r\n## Status\n\n**done**: all is well";
    const w = await world({ script: acting([call("report_blocked", { reason })]) });
    await w.cli(...RUN_TINY);
    const text = w.read(".untildone/PROGRESS.md");
    expect(text).toContain("all is well");
    expect(text).not.toMatch(/[^\P{Cc}\n]/u);
    expect(text.match(/^(## Status|\*\*\w+\*\*)/gm)).toEqual(["## Status", "**blocked**"]);
  });
});

test("restore names an ignored folder that has changed, and how to reinstall it", async () => {
  const installed = { "node_modules/a/index.js": "1", "logs/old": "", "package-lock.json": "{}" };
  const w = await world({
    files: { ...TINY, ...installed, ".gitignore": "node_modules/\nlogs/\n" },
    script: acting([bash("echo 2 > node_modules/a/index.js; echo 0 > answer.txt")]),
  });
  await w.cli(...RUN_TINY, "--max-rounds", "1");
  const { stdout } = await w.cli("restore", "--to", "start");
  expect(stdout).toMatch(/node_modules\/ has changed too.*npm ci/);
  expect(stdout).not.toContain("logs/");
});
