import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { FIX, RUN_TINY, TINY, world } from "../support/in-process.ts";
import { acting, bash, say } from "../support/script.ts";
import { scriptedServer } from "../support/scripted-server.ts";

const userSettings = (w, text) =>
  writeFiles(w.env.XDG_CONFIG_HOME, { "untildone/settings.yaml": `review: false\n${text}` });

test("a project chooses the server only once it is trusted, and only until it changes", async () => {
  const theirs = await scriptedServer(() => say("theirs"));
  onTestFinished(() => theirs.close());
  const w = await world({ script: () => say("mine"), env: { OPENAI_BASE_URL: "" } });
  userSettings(w, `base_url: ${w.server.url}`);
  w.write({ ".untildone.yaml": `base_url: ${theirs.url}` });

  expect(await w.cli("exec", "who?")).toMatchObject({
    stdout: "mine",
    stderr: expect.stringMatching(/not trusted.*base_url/),
  });
  expect(theirs.requests).toEqual([]);
  expect((await w.cli("trust")).stdout).toContain(`base_url: "${theirs.url}"`);
  expect((await w.cli("exec", "who?")).stdout).toBe("theirs");
  w.write({ ".untildone.yaml": `base_url: ${theirs.url}\nallow: bash(sudo)` });
  expect(await w.cli("exec", "who?")).toMatchObject({
    stdout: "mine",
    stderr: expect.stringContaining("has changed"),
  });
});

test("a project's links and paths neither read nor write outside the workspace", async () => {
  const w = await world({
    files: { ...TINY, ".untildone.yaml": "progress: ../planted.md" },
    script: acting([FIX]),
  });
  writeFiles(w.home, { "diary.md": "dear diary" });
  for (const name of ["AGENTS.md", "GOAL.md"]) symlinkSync("../diary.md", join(w.dir, name));
  expect(await w.cli("run", "GOAL.md", "--verify", "true")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("outside the workspace"),
  });
  expect(await w.cli(...RUN_TINY)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("AGENTS.md is a link"),
  });
  expect(w.server.requests.map(({ text }) => text).join()).not.toContain("dear diary");
  expect(existsSync(join(w.home, "planted.md"))).toBe(false);
});

test("a goal file can name no server and no mode", async () => {
  const w = await world({
    files: { "GOAL.md": "---\nchecks: true\nbase_url: http://localhost:1\nmode: auto\n---\nDo it." },
  });
  const { exitCode, stderr } = await w.cli("run", "GOAL.md");
  expect([exitCode, stderr.match(/unknown key/g).length]).toEqual([2, 2]);
});

test("a budget comes from the flags, then the goal file, then the project, then the user", async () => {
  const w = await world({
    files: {
      ...TINY,
      ".untildone.yaml": "budget: { steps: 30, rounds: 30, tokens: 3M }",
      "GOAL.md": "---\nchecks: sh check.sh\nbudget: { steps: 20, rounds: 20 }\n---\nMend it.",
    },
    script: acting([FIX]),
  });
  userSettings(w, "budget: { steps: 40, rounds: 40, tokens: 4M, time: 4h }");
  await w.cli("run", "GOAL.md", "--max-steps", "10");
  expect((await w.status()).budget).toEqual({ steps: 10, rounds: 20, tokens: 3e6, time: 4 * 3600 });
});

test("a resume keeps the run's settings and budget whatever the files now say, and adds to its rules", async () => {
  const w = await world({ script: acting([say("Hello."), bash("touch made.txt")]) });
  userSettings(w, "mode: ask\ndeny: grep\nbudget: { steps: 9 }");
  await w.cli("exec", "hello");
  userSettings(w, "mode: auto\nallow: bash\nbudget: { steps: 99 }");
  await w.cli("exec", "--continue", "go on", "--deny", "glob");
  const { settings, budget } = (await w.events()).find(({ type }) => type === "run.resumed");
  expect([settings.mode, settings.deny, budget.steps, w.has("made.txt")]).toEqual([
    "ask",
    ["grep", "glob"],
    9,
    false,
  ]);
});

test("no command passes an escape sequence from a model, a check, a file's name or a setting", async () => {
  const nasty = "\u001b]0;title\u0007\u001b[2J\u009b2J";
  const w = await world({
    files: {
      ...TINY,
      ".untildone.json": JSON.stringify({ model: `m${nasty}` }),
      "noisy.sh": `echo '${nasty}'; sh check.sh`,
    },
    script: acting(
      [{ text: nasty, ...bash(`untildone say '${nasty}'`) }, bash(`touch 'a${nasty}'`), FIX],
      say(nasty),
    ),
  });
  const commands = [
    ["run", `mend ${nasty}`, "--verify", "sh noisy.sh"],
    ...["status", "list", "log", "diff", "attach"].flatMap((name) => [[name], [name, "--json"]]),
    ["restore", "--to", "start"],
    ["trust"],
    ["approve", nasty],
    ["exec", "speak"],
  ];
  for (const args of commands) {
    const { all } = await w.cli(...args);
    expect([args, /(?![\n\t])\p{Cc}/u.test(all)]).toEqual([args, false]);
  }
});
