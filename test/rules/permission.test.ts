import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { FIX, RUN_TINY, TINY, world } from "../support/in-process.ts";
import { acting, bash, call, say, write } from "../support/script.ts";

const TOUCH = bash("touch made.txt");

test("a push and a publish are refused, the goal is still met, and the ending lists them", async () => {
  const push = bash("git push remote.git HEAD:refs/heads/topic");
  const w = await world({
    files: { ...TINY, ".gitignore": "remote.git\npublished\n", "bin/npm": "#!/bin/sh\ntouch published\n" },
    script: acting([push, bash("true && npm publish"), FIX, say("Done."), push]),
  });
  chmodSync(join(w.dir, "bin/npm"), 0o755);
  w.env.PATH = join(w.dir, "bin") + delimiter + w.env.PATH;
  await execa("git", ["init", "--bare", "remote.git"], { cwd: w.dir });

  const { exitCode, stdout } = await w.cli(...RUN_TINY);
  expect(exitCode).toBe(0);
  expect([w.has("remote.git/refs/heads/topic"), w.has("published")]).toEqual([false, false]);
  expect(stdout).toMatch(/Refused[\s\S]*--allow 'bash\(git push\)'[\s\S]*--allow 'bash\(npm publish\)'/);
  const refused = (await w.events()).filter(({ type }) => type === "tool.refused");
  expect(refused.map(({ reason }) => reason)).toEqual([
    expect.stringContaining("would push"),
    expect.stringContaining("would publish"),
  ]);

  await w.cli("exec", "push it", "--allow", "bash(git push)");
  expect(w.has("remote.git/refs/heads/topic")).toBe(true);
});

test("read-only reads, and changes nothing", async () => {
  const w = await world({ script: acting([FIX, TOUCH, call("read_file", { path: "answer.txt" })]) });
  await w.cli("exec", "try", "--mode", "read-only");
  expect([w.read("answer.txt"), w.has("made.txt")]).toEqual(["41\n", false]);
  expect(w.server.requests.slice(1).map(({ last }) => last)).toEqual([
    expect.stringContaining("read-only"),
    expect.stringContaining("read-only"),
    expect.stringContaining("41"),
  ]);
});

test("a search passes over a file that a rule hides, and a slip in a rule is warned of", async () => {
  const w = await world({
    files: { "open.txt": "needle one\n", "private/closed.txt": "needle two\n" },
    script: acting([call("grep", { pattern: "needle" })]),
  });
  const { stderr } = await w.cli("exec", "look", "--deny", "read(private)", "--deny", "bsh(rm)");
  expect(w.server.requests[1].last).toContain("needle one");
  expect(w.server.requests[1].last).not.toContain("needle two");
  expect(stderr).toContain('bsh(rm) matches nothing. Did you mean "bash"?');
});

test("with nobody attached a call is refused, and an approval given later outlives the process", async () => {
  const w = await world({ script: acting([TOUCH, FIX, say("Partly."), TOUCH, TOUCH]) });
  const { exitCode, stderr } = await w.cli("exec", "work", "--mode", "auto-edit");
  expect([exitCode, w.has("made.txt"), w.read("answer.txt")]).toEqual([0, false, "42\n"]);
  expect(w.server.requests[1].last).toContain("nobody was there");

  const typed = /untildone (approve .*)/.exec(stderr)[1].split(" ");
  expect((await w.cli(...typed)).stdout).toContain("Approved once: run: touch made.txt");
  await w.cli("exec", "--continue", "go on");
  expect(w.server.requests.slice(-2).map(({ last }) => last.includes("nobody was there"))).toEqual([
    false,
    true,
  ]);
  expect(w.has("made.txt")).toBe(true);
});

test("arguments past a limit are refused by its name, and the run goes on", async () => {
  const deep = `{"path":${"[".repeat(100)}${"]".repeat(100)}}`;
  const w = await world({
    window: 5e6,
    script: acting([call("read_file", deep), write("big.txt", "x".repeat(1.1 * 2 ** 20))]),
  });
  expect((await w.cli("exec", "work", "--context-window", "4M")).exitCode).toBe(0);
  const results = (await w.events()).filter(({ type }) => type === "tool.finished");
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining("limit of 64 levels"),
    expect.stringContaining("limit of 1 MB"),
  ]);
  expect(w.has("big.txt")).toBe(false);
});
