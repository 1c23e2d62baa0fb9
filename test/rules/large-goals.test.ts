import { describe, expect, test } from "vitest";
import { isNewProject } from "../../src/checks/new-project.ts";
import { world } from "../support/in-process.ts";
import { scratch } from "../support/scratch.ts";
import { call, edit, inOrder, phases, say, write } from "../support/script.ts";

const DONE = say("Done.");
const PLAN = say("1. Do it");
const SPEC = { "SPEC.md": "# greet\n\n`sh greet.sh` prints hello.\n" };
const GREET = write("greet.sh", "echo hello\n");
const draft = (path, content) =>
  call("propose_checks", { checks: [`sh ${path}`], files: [{ path, content }] });
const playing = ({ plan = [], act, ...options }) =>
  world({ review: true, script: phases({ plan: inOrder(plan, PLAN), act: inOrder(act, DONE) }), ...options });

describe("a new project", () => {
  test.for([
    [{}, true],
    [{ ...SPEC, LICENSE: "", ".gitignore": "", "examples/one.json": "", "docs/plan.png": "" }, true],
    [{ ...SPEC, "package.json": "{}" }, false],
    [{ ...SPEC, "requirements.txt": "" }, false],
    [{ ...SPEC, "src/deep/main.py": "" }, false],
  ])("is a folder with no program in it: %j", ([files, isNew]) => {
    expect(isNewProject(scratch(files))).toBe(isNew);
  });

  test.for([["SPEC.md"], ["build what SPEC.md describes"]])(
    "is built from `run %s`, by drafted checks",
    async ([goal]) => {
      const plan = [draft("check.sh", 'test "$(sh greet.sh)" = hello')];
      const w = await playing({ files: SPEC, git: false, plan, act: [GREET] });
      expect([(await w.cli("run", goal)).exitCode, w.has("greet.sh")]).toEqual([0, true]);
    },
  );

  test.for([[["--verify", "npm test"]], [[]]])(
    "gets the manifest that its test command needs (%j)",
    async ([flags]) => {
      const act = [
        GREET,
        write("check.sh", 'test "$(sh greet.sh)" = hello\n'),
        write("package.json", '{ "scripts": { "test": "sh check.sh" } }\n'),
      ];
      const w = await playing({ files: SPEC, act });
      expect((await w.cli("run", "SPEC.md", ...flags)).exitCode).toBe(0);
      expect((await w.status()).checks).toMatchObject([{ name: "npm test", passed: true }]);
      expect(/package\.json/.test(w.server.requests[0].last)).toBe(flags.length > 0);
    },
  );

  test("may draft its manifest with its tests, and go on changing it", async () => {
    const manifest = '{ "scripts": { "test": "sh check.sh" } }\n';
    const files = { "package.json": manifest, "check.sh": 'test "$(sh greet.sh)" = hello' };
    const plan = [call("propose_checks", { checks: ["npm test"], files })];
    const w = await playing({
      files: SPEC,
      plan,
      act: [GREET, edit("package.json", '{ "scripts"', '{ "bin": "greet.sh", "scripts"')],
    });
    expect([(await w.cli("run", "SPEC.md")).exitCode, w.read("package.json")]).toEqual([
      0,
      expect.stringContaining("bin"),
    ]);
  });

  test("still refuses a check whose program is not installed, and is blocked if it never gets a check", async () => {
    const w = await playing({ files: SPEC, act: [GREET] });
    expect((await w.cli("run", "SPEC.md", "--verify", "npn test")).exitCode).toBe(2);
    expect([(await w.cli("run", "SPEC.md")).exitCode, w.has("greet.sh")]).toEqual([4, true]);
  });
});

test("a file of mere prose is worked on, though the project's checks pass", async () => {
  const w = await playing({ files: { ...SPEC, "check.sh": "true\n" }, act: [GREET] });
  expect([(await w.cli("run", "SPEC.md", "--verify", "sh check.sh")).exitCode, w.has("greet.sh")]).toEqual([
    0,
    true,
  ]);
});

test("each milestone gets its own checks and a fresh context, and one review judges the whole", async () => {
  const milestones = ["Write a.txt", "Write b.txt", "Write the README"];
  const w = await playing({
    files: SPEC,
    plan: [
      draft("whole.sh", "test -f a.txt -a -f b.txt"),
      call("update_plan", { steps: [], milestones, notes: "Use plain text." }),
      ...[draft("a.sh", "test -f a.txt"), PLAN, draft("b.sh", "test -f b.txt")],
    ],
    act: [write("a.txt", "FIRST-PART"), DONE, write("b.txt", "b"), DONE, write("README.md", "docs")],
  });
  const { exitCode, stdout } = await w.cli("run", "SPEC.md");
  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringMatching(/Write b\.txt +→ sh b\.sh\n.*README +→ not shown/),
  ]);
  const { requests } = w.server;
  expect(requests[0].last).toContain("milestones");
  const second = requests.find(({ last }) => last.includes("Milestone 2 of 3"));
  expect(second.text).toContain("Use plain text.");
  expect(JSON.stringify(second.body)).not.toContain("FIRST-PART");
  expect(requests.map(({ phase }) => phase).indexOf("review")).toBe(requests.length - 1);
});
