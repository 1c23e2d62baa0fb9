import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { acting, call, say } from "../support/script.ts";
import { FIX, world } from "../support/world.ts";

/** Runs a program against the built library, and gives what it printed as JSON. */
async function program(w, body) {
  const source = `import * as library from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    import * as z from ${JSON.stringify(join(ROOT, "node_modules/zod/index.js"))};
    const { runGoal, resumeRun, defineTool } = library;
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const { stdout } = await execa("node", ["--input-type=module"], {
    input: source,
    cwd: w.dir,
    env: w.env,
    extendEnv: false,
  });
  return JSON.parse(stdout);
}

test("it exports three functions, and nothing else", async () => {
  expect(await program(await world(), "return Object.keys(library)")).toEqual([
    "defineTool",
    "resumeRun",
    "runGoal",
  ]);
});

test("a handle gives events and a result, takes a word, and pauses; resumeRun goes on", async () => {
  const w = await world({ script: acting([{ hang: true }, FIX]) });
  const [paused, done, types] = await program(
    w,
    `const run = runGoal({ objective: "make the answer right", checks: ["sh check.sh"], budget: { time: "5m" } });
     run.say("Mind the newline.");
     let asked = 0;
     for await (const { type } of run.events) if (type === "request.started" && ++asked === 2) setTimeout(run.pause, 500);
     const again = resumeRun(run.id);
     const types = [];
     for await (const { type } of again.events) types.push(type);
     return [await run.result, await again.result, types];`,
  );
  expect([paused.outcome, done.outcome, types[0], types.at(-1)]).toEqual([
    "paused",
    "done",
    "run.resumed",
    "run.ended",
  ]);
  expect(w.server.requests[0].text).toContain("Mind the newline.");
});

test("a program's own tools and a function as the check work in a folder with no git", async () => {
  const w = await world({
    git: false,
    files: {},
    review: true,
    script: acting([call("book", { seat: "7A" }), say("Booked."), call("book", { seat: "9C" })]),
  });
  const result = await program(
    w,
    `let booked;
     const book = defineTool({ name: "book", description: "Book a seat.", schema: z.object({ seat: z.string() }), run: ({ seat }) => (booked = seat) });
     const aisle = () => ({ passed: booked === "9C", output: booked + " is no aisle seat" });
     return runGoal({ objective: "book an aisle seat", tools: [book], checks: [{ name: "aisle", run: aisle }] }).result;`,
  );
  expect(result).toMatchObject({ outcome: "done", checks: [{ name: "aisle", passed: true }] });
  expect(w.server.requests.at(-1).text).toContain("7A is no aisle seat");
  expect(w.server.requests[0].body.tools.map((tool) => tool.function.name)).not.toContain("bash");
  // The review is on by default only where the tools are ours.
  expect(w.server.requests.map(({ phase }) => phase)).not.toContain("review");
});

test("a run whose check is a function is not resumed without it", async () => {
  const w = await world();
  await program(
    w,
    'return runGoal({ objective: "x", checks: [{ name: "mine", run: () => false }], budget: { steps: 1 } }).result',
  );
  expect(await w.cli("resume")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/"mine" is a function/),
  });
});

test.for([
  ['{ objective: "x", baseURL: "http://localhost" }', /Did you mean "baseUrl"/],
  ['{ objective: "x", budget: { time: "soon" } }', /budget.time: expected a time/],
  ['{ objective: "x", checks: ["no-such-program"] }', /cannot start/],
  ["{}", /"objective"/],
])("runGoal(%s) fails with the reason", async ([options, reason]) => {
  expect(
    await program(
      await world(),
      `try { await runGoal(${options}).result } catch (error) { return error.message }`,
    ),
  ).toMatch(reason);
});
