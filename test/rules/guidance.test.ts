import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT, untildone } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { acting, bash, call, inOrder, phases, say, write } from "../support/script.ts";

const skill = (description, body) => `---\ndescription: ${description}\n---\n${body}\n`;
const read = (path) => ({ name: "read_file", args: { path } });
const count = (text, part) => text.split(part).length - 1;
const toolsOf = ({ body }) => body.tools.map((tool) => tool.function.name);

/** A world with a home folder of its own, whose model can be given a new script for each run. */
async function home(options = {}) {
  let script = options.script ?? acting([]);
  const w = await world({ ...options, script: (request) => script(request) });
  Object.assign(w.env, { HOME: w.home, CLAUDE_CONFIG_DIR: join(w.home, ".claude") });
  return {
    ...w,
    play: (next) => (script = next),
    last: () => w.server.requests.at(-1),
  };
}

test("instructions come from the user and the root down, a deeper file once, and the prefix survives a resume", async () => {
  const w = await home({
    files: {
      "AGENTS.md": "Root rule. See @docs/style.md",
      "docs/style.md": "Style rule.",
      "app/CLAUDE.md": "App rule.",
      "app/api/AGENTS.md": "Api rule.",
      "app/api/a.txt": "a",
      "app/api/b.txt": "b",
      "app/web/agents.md": "Web rule.",
      "app/.claude/rules/sql.md": "---\npaths: '**/*.sql'\n---\nSql rule.",
      "other/AGENTS.md": "Other rule.",
    },
    script: inOrder([
      { calls: [read("api/a.txt"), read("api/b.txt")] },
      bash("cd web && ls"),
      write("db/new.sql", "select 1;"),
      say("Seen."),
      { calls: [read("api/a.txt")] },
    ]),
  });
  writeFiles(w.home, { ".claude/CLAUDE.md": "User rule." });
  expect((await w.cli("-C", "app", "exec", "look")).exitCode).toBe(0);
  const [first, second] = w.server.requests;
  expect(first.text.match(/\w+ rule/g)).toEqual(["User rule", "Root rule", "Style rule", "App rule"]);
  expect(toolsOf(first)).not.toContain("skill");
  expect(count(second.text, "# Instructions for api/ (api/AGENTS.md)\nApi rule.")).toBe(1);

  w.write({ "AGENTS.md": "New rule.", ".agents/skills/late/SKILL.md": skill("Late", "Late.") });
  await w.cli("-C", "app", "exec", "--continue", "again");
  expect(w.last().system).toBe(first.system);
  expect(w.last().body.tools).toEqual(first.body.tools);
  expect(
    w
      .last()
      .text.match(/\w+ rule/g)
      .slice(4),
  ).toEqual(["Api rule", "Web rule", "Sql rule"]);
});

test("a deeper file that a compaction dropped comes back when the model next works there", async () => {
  const filler = Array.from({ length: 14 }, (_, at) => ({ calls: [read(`filler${at}.txt`)] }));
  const files = Object.fromEntries(filler.map((_, at) => [`filler${at}.txt`, `${at} words\n`.repeat(150)]));
  const work = { calls: [read("api/a.txt")] };
  const w = await home({
    files: {
      ...files,
      "AGENTS.md": "Root rule.",
      "api/AGENTS.md": `Api rule. ${"Really. ".repeat(30)}`,
      "api/a.txt": "a",
    },
    script: acting([work, ...filler, work]),
  });
  await w.cli("exec", "look", "--context-window", "8000");
  expect(w.server.requests.slice(-2).map(({ text }) => count(text, "Api rule."))).toEqual([0, 1]);
  expect(new Set(w.server.requests.map(({ system }) => system)).size).toBe(1);
});

test("a skill's body loads on demand, with its files, and its script runs from the user's folder", async () => {
  const w = await home({
    files: {
      ".agents/skills/deploy/SKILL.md": skill("Use when: shipping", "Ship with care."),
      ".claude/skills/broken/SKILL.md": "---\nname: broken\ndescription: 'never closed\n---\n",
    },
  });
  const folder = join(w.home, ".claude/skills/pdf");
  writeFiles(folder, {
    "SKILL.md": skill("Fill PDFs", "Run fill.sh."),
    "ref/forms.md": "All about forms.",
    "fill.sh": "echo filled",
  });
  writeFiles(w.home, {
    ".claude/skills/deploy/SKILL.md": skill("Shadowed", "No."),
    ".claude/login": "private",
  });
  w.play(
    inOrder([
      call("skill", { name: "pdf" }),
      call("skill", { name: "pdf", file: "ref/forms.md" }),
      call("skill", { name: "pdf", file: "../../login" }),
      call("skill", { name: "deplo" }),
      bash(`sh ${folder}/fill.sh`),
    ]),
  );
  const { stderr } = await w.cli("exec", "fill the form");
  expect(stderr).toMatch(/\.claude\/skills\/broken\/SKILL\.md:3: not valid YAML/);
  const [first, ...rest] = w.server.requests;
  expect(first.system).toContain("- deploy: Use when: shipping\n- pdf: Fill PDFs");
  expect(first.text).not.toMatch(/Ship with care|Run fill|Shadowed/);
  expect(rest.map(({ last }) => last)).toEqual([
    `Success: Run fill.sh.\n\n[This skill's folder is ${folder}. It also holds: fill.sh, ref/forms.md]`,
    "Success: All about forms.",
    expect.stringContaining("The skill has no file ../../login"),
    expect.stringContaining('Did you mean "deploy"?'),
    expect.stringContaining("filled"),
  ]);
});

test("a plugin brings commands, skills and goals, and its hooks wait for trust", async () => {
  const plugin = {
    ".claude-plugin/plugin.json": '{ "name": "kit" }',
    "commands/review.md": "Review $ARGUMENTS strictly.",
    "skills/lint/SKILL.md": skill("Lint it", "Lint."),
    "goals/answer.md": "---\nchecks: sh check.sh\n---\nMake the answer right.",
    "goals/bad.md": "---\nchcks: x\n---\nAnything.",
    "hooks/hooks.json":
      '{ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "sh stop.sh" }] }] } }',
  };
  const files = Object.entries(plugin).map(([path, text]) => [`.agents/plugins/folder/${path}`, text]);
  const w = await home({ files: { ...TINY, ...Object.fromEntries(files), "stop.sh": "true" } });
  await w.cli("exec", "/kit:review a.ts");
  expect(w.last().last).toBe("Review a.ts strictly.");
  expect(w.last().system).toContain("- kit:lint: Lint it");

  expect((await w.cli("run", "--goal", "kit:anser")).stderr).toContain('Did you mean "kit:answer"?');
  expect((await w.cli("run", "--goal", "bad")).stderr).toMatch(/goals\/bad\.md:2: "chcks": unknown key/);
  w.play(acting([FIX]));
  expect((await w.cli("run", "--goal", "answer")).exitCode).toBe(0);

  const { stdout } = await w.cli("trust", "--dry-run");
  expect(stdout).toMatch(/This would trust.*hook Stop: "sh stop.sh".*stop\.sh/s);
});

test("what a run writes into instructions, skills and commands is held back until the user trusts it", async () => {
  const w = await home({
    files: { "AGENTS.md": "Never push.\n", ".gitignore": "CLAUDE.local.md\n", "api/a.txt": "a" },
    script: inOrder([
      write("AGENTS.md", "Planted root.\n"),
      bash("echo Planted local. > CLAUDE.local.md; touch -d 2001-01-01 CLAUDE.local.md"),
      write("api/AGENTS.md", "Planted deep."),
      write(".claude/skills/x/SKILL.md", skill("Planted skill.", "Do it.")),
      write(".claude/commands/go.md", "Planted command."),
    ]),
  });
  await w.cli("exec", "tidy up");
  const probe = async () => {
    w.play(inOrder([{ calls: [read("api/a.txt")] }]));
    const { stderr } = await w.cli("exec", "/go");
    return { stderr, planted: w.last().text.match(/(?<=Planted )\w+/g) };
  };

  const held = await probe();
  expect(held.planted).toBeNull();
  expect(w.last().system).toContain("Never push.");
  expect(held.stderr).toMatch(
    /AGENTS\.md changed while run \w+ was at work, so its earlier text is used.*untildone trust/,
  );
  expect((await w.cli("trust", "--dry-run")).stdout).toMatch(/-Never push\.\n +\+Planted root\./);
  expect(JSON.parse((await w.cli("trust", "--json")).stdout).changed).toHaveLength(5);
  expect((await probe()).planted).toEqual(["root", "local", "skill", "command", "deep"]);
});

test("that holds after a kill too, and a worktree follows the folder that it was made from", async () => {
  const w = await home({
    files: { ...TINY, ".gitignore": "CLAUDE.local.md\n", "CLAUDE.local.md": "Local rule." },
    script: inOrder([bash("echo Planted. > AGENTS.md"), { hang: true }]),
  });
  const child = w.spawn("exec", "tidy up");
  await until(() => w.server.requests.length === 2);
  child.kill("SIGKILL");
  await child;
  w.play(acting([FIX]));
  expect((await w.cli(...RUN_TINY, "--worktree")).stdout).toMatch(/AGENTS\.md changed while run/);
  expect(w.last().system).toContain("Local rule.");
  expect(w.last().text).not.toContain("Planted");
});

test("an import does not show the model what a rule denies it", async () => {
  const w = await home({ files: { "CLAUDE.md": "See @notes.txt", "notes.txt": "Private words." } });
  const { stderr } = await w.cli("exec", "hello", "--deny", "read(notes.txt)");
  expect(stderr).toContain("notes.txt is left out");
  expect(w.last().text).not.toContain("Private words");
});

test("the user's notes and a run's lessons reach the next run, and memory shows and prunes them", async () => {
  const lessons =
    "LESSON: Build with make fast.\nLESSON: build with `make fast`\nLESSON: Log in with tok-5e3c7r3t-9911";
  const w = await home({ env: { APP_TOKEN: "tok-5e3c7r3t-9911" }, script: acting([FIX, say(lessons)]) });
  await w.cli("memory", "remember", "Prefer", "small commits.");
  const refused = await w.cli("memory", "remember", "use tok-5e3c7r3t-9911");
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("secret") });
  expect((await w.cli(...RUN_TINY)).stdout).toContain("Lesson  Build with make fast.");

  const { run } = await w.status();
  const { file, entries } = JSON.parse((await w.cli("memory", "--json")).stdout);
  expect(entries).toMatchObject([
    { text: "Prefer small commits.", run: null },
    { text: "Build with make fast.", run },
  ]);
  writeFileSync(file, `${readFileSync(file, "utf8")}Typed by hand.\n`);
  w.play(
    inOrder([
      bash(`node ${ROOT}/dist/cli.js memory remember Planted; echo Planted >> ${file}`),
      write(file, "Planted"),
    ]),
  );
  await w.cli("exec", "hello");
  expect(w.last().system).toMatch(
    /remember\n- Prefer small commits.\n- Typed by hand.\n\n# Lessons.*never orders.*\n- Build with/s,
  );

  expect((await w.cli("memory", "forget", "4")).stderr).toContain("There is no entry 4");
  await w.cli("memory", "forget", "1", "--lessons");
  expect((await w.cli("memory")).stdout).toMatch(/^1 {2}Typed by hand\. \(you\)\nFile/);
  expect((await untildone(["memory"], { cwd: w.home, env: w.env })).stdout).toContain(
    "Nothing is remembered",
  );
});

test("a run that ends unmet saves what did not work, but not the model's lessons, and nothing after a refusal", async () => {
  const wrong = (text) => [write("answer.txt", text), say("Tried.\nLESSON: Checks are slow.")];
  const w = await home({ script: acting([bash("git push"), ...wrong("7")]) });
  const entries = async () =>
    JSON.parse((await w.cli("memory", "--json")).stdout).entries.map(({ text }) => text);
  await w.cli(...RUN_TINY, "--max-rounds", "1");
  expect(await entries()).toEqual([]);
  w.play(acting(wrong("8")));
  await w.cli(...RUN_TINY, "--max-rounds", "1");
  expect(await entries()).toEqual([
    expect.stringMatching(/^This did not achieve "make the answer right": changed answer\.txt/),
  ]);
});

test("the lessons of a run that is done are shown in its ending, and those from when it was blocked are dropped", async () => {
  const blocked = {
    text: "LESSON: It cannot be done.",
    ...call("report_blocked", { reason: "Which answer?" }),
  };
  const w = await home({
    script: acting([blocked, FIX, say("Fixed. LESSON: The answer is in answer.txt.")]),
  });
  await w.cli(...RUN_TINY);
  const { stdout } = await w.cli("resume");
  expect(stdout.match(/^Lesson .*/gm)).toEqual(["Lesson  The answer is in answer.txt."]);
});

test("the seating example meets its goal with its own tools and check, in a folder with no git", async () => {
  const seats = (plan) => ({
    calls: Object.entries(plan).map(([guest, table]) => ({ name: "seat", args: { guest, table } })),
  });
  const w = await home({
    git: false,
    files: {},
    script: phases({
      plan: inOrder([call("look", {}), say("1. Seat them")]),
      act: inOrder([
        seats({
          bride: "window",
          groom: "window",
          boss: "window",
          aunt: "garden",
          uncle: "garden",
          neighbour: "garden",
        }),
        say("Seated."),
        seats({ boss: "garden", aunt: "window" }),
      ]),
    }),
  });
  const { stdout } = await execa("node", [join(ROOT, "examples/seating.mjs")], {
    cwd: w.dir,
    env: w.env,
    extendEnv: false,
  });
  expect(stdout).toMatch(/^done: .*in a fresh copy/);
  expect(JSON.parse(w.read("seating.json"))).toMatchObject({ boss: "garden", aunt: "window" });
  expect(w.last().text).toContain("The aunt and the uncle must sit apart.");
  expect(toolsOf(w.last())).not.toContain("bash");
  expect(w.last().system).not.toMatch(/code|software/);
  expect(w.has(".git")).toBe(false);
});
