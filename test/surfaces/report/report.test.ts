import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { describe, expect, test } from "vitest";
import { testChanges } from "../../../src/client/stored/test-changes.ts";
import { progressChart, spendChart, timelineChart } from "../../../src/surfaces/report/charts.ts";
import { htmlOf } from "../../../src/surfaces/report/html.ts";
import { markdownOf } from "../../../src/surfaces/report/markdown.ts";
import { boundedPatch, worthShowing } from "../../../src/surfaces/report/patch.ts";
import { reportOf } from "../../../src/surfaces/report/report.ts";
import { EMPTY_TALLY, tally } from "../../../src/surfaces/report/tally.ts";

const NO_PATCH = { files: [], leftOut: 0 };
const started = (goal = {}) => ({
  type: "run.started",
  kind: "goal",
  budget: {},
  settings: {},
  goal: { objective: "Mend it", items: [], checks: [{ name: "c", run: "c", by: "user" }], ...goal },
});
const phase = (phase) => ({ type: "phase.started", phase });
const charge = (cost, usage = {}) => ({
  thread: "main",
  cost,
  usage: { input: 90, cached: 45, output: 10, ...usage },
});
const reply = (cost, usage?) => ({ type: "reply.received", text: "", calls: [], ...charge(cost, usage) });
const verdict = (result) => ({
  tree: "t",
  results: [{ name: "c", passed: false, summary: "no", digest: "", ...result }],
});
const baseline = (result) => ({ type: "baseline.finished", ...verdict(result) });
const round = (round, result, trend = "better") => [
  { type: "round.started", round, brief: "" },
  reply(0.01),
  { type: "verify.finished", round, ...verdict(result), judgement: { trend, remedy: null } },
];

/** The report of these events, a second apart. */
function reportAfter(events, stored = {}, status = "paused") {
  const time = "2026-01-01T00:00:00Z";
  const tallied = events
    .map((event, index) => ({ run: "abc", seq: index + 1, time, elapsed: index, ...event }))
    .reduce(tally, EMPTY_TALLY);
  return reportOf(tallied, status, { tests: testChanges([]), files: [], ...stored });
}

describe("time and cost", () => {
  test("go to the phase in which they were spent, with waits and lost requests", () => {
    const { phases, spent } = reportAfter([
      ...[started(), phase("plan"), reply(1), phase("act"), reply(2)],
      ...[{ type: "run.waiting", until: "", reason: "" }, { type: "run.ticked" }, { type: "wait.finished" }],
      ...[
        { type: "request.started", ...charge(4) },
        { ...started(), type: "run.resumed", after: "crashed" },
      ],
    ]);
    expect(phases).toMatchObject({
      prepare: { seconds: 1, cost: null },
      plan: { seconds: 2, tokens: 100, cost: 1 },
      act: { seconds: 4, tokens: 200, cost: 6 },
      waiting: { seconds: 2, tokens: 0 },
    });
    expect(spent).toMatchObject({ seconds: 9, cost: 7 });
  });

  test.for([
    ["an unknown price is not nothing", [reply(null)], "unknown"],
    ["a free model costs nothing", [reply(0), phase("act"), reply(0)], "$0.00"],
    ["an estimate says so", [reply(2, { estimated: true })], "about $2.00"],
    ["a total that lacks a price is an estimate", [reply(2), reply(null)], "about $2.00"],
  ])("%s", ([, events, cost]) => {
    const markdown = markdownOf(reportAfter([started(), phase("act"), ...events]));
    expect(markdown).toContain(`Cost: **${cost}**`);
    expect(markdown).toContain(`| 50% | ${cost} |`);
  });
});

test("files that were put back, flaky tests, commits and repeated warnings are each told once", () => {
  const enforced = {
    type: "protection.enforced",
    saved: "c".repeat(40),
    breaches: [{ path: "a.test.js", why: "a test" }],
  };
  const markdown = markdownOf(
    reportAfter([
      ...[started(), enforced, enforced, { type: "flaky.found", tests: ["uploads"] }],
      { type: "commit.finished", commit: "0123456789abcdef", subject: "Mend it" },
      ...[1, 2].map((count) => ({ type: "run.warned", message: `It counted ${count} tokens.` })),
    ]),
  );
  expect(markdown).toContain("| `a.test.js` | put back 2 times (a test) |");
  expect(markdown).toMatch(/1 test found flaky.*\n\n- `uploads`[\s\S]*- `0123456789` Mend it/);
  expect(markdown.match(/It counted.*/g)).toEqual(["It counted 2 tokens."]);
});

test("the report of a run that is done does not offer itself as the next command", () => {
  const done = (next) => ({ type: "run.ended", outcome: "done", reason: "", next });
  const committed = [
    { ...started(), worktree: {} },
    { type: "commit.finished", commit: "c", subject: "s" },
  ];
  expect(reportAfter([started(), done("untildone report abc")], {}, "done").next).toBe("untildone diff abc");
  expect(reportAfter([...committed, done("git merge work")], {}, "done").next).toBe("git merge work");
});

test("an edited goal and a hook's objection are told, and the edit's hidden commands are known", () => {
  const checks = [{ name: "held-out", run: "private-tool", by: "user", hidden: true }];
  const edit = { type: "goal.edited", goal: { ...started().goal, checks } };
  const markdown = markdownOf(
    reportAfter([started(), edit, { type: "done.held", event: "Stop", reason: "No changelog" }]),
  );
  expect(markdown).toContain("The goal was edited once");
  expect(markdown).toContain("A hook objects to calling it done: No changelog");
  expect([started(), edit].reduce(tally, EMPTY_TALLY).hiddenCommands).toEqual(["private-tool"]);
});

test("tests are sorted by what became of them", () => {
  const roll = (statuses) => Object.entries(statuses).map(([id, status]) => ({ id, title: id, status }));
  const before = roll({ a: "failed", b: "passed", c: "passed", d: "failed", e: "passed" });
  const after = roll({ a: "passed", b: "failed", c: "missing", d: "failed", e: "passed", f: "passed" });
  expect(testChanges([{ before, after }])).toEqual({
    fixed: ["a"],
    broken: ["b"],
    missing: ["c"],
    failing: ["d"],
    added: ["f"],
  });
});

test("each item of a checklist has its row, and a parked one its question", () => {
  const items = Array.from({ length: 40 }, (_, index) => `Task ${index + 1}`);
  const markdown = markdownOf(
    reportAfter([
      started({ items }),
      { type: "item.started", item: 0 },
      {
        type: "checks.drafted",
        checks: [{ name: "sh one.sh", by: "model", item: 0 }],
        files: ["one.sh"],
        reason: "A typo.",
      },
      ...round(1, {}),
      { type: "item.finished", item: 0, status: "proven" },
      { type: "item.finished", item: 1, status: "parked", question: "It asks.", model_said: "Which colour?" },
    ]),
  );
  expect(markdown).toContain("Items proven: **1 of 40**");
  expect(markdown).toContain("| 1 | Task 1 | proven | `sh one.sh` | 1 |");
  expect(markdown).toMatch(/drafted by the model[\s\S]*for its checks: `one.sh`[\s\S]*says why: “A typo.”/);
  expect(markdown).toContain("| 40 | Task 40 | todo |");
  expect(markdown).toContain("**Task 2** – The model asks: “Which colour?”");
});

describe("charts", () => {
  const elementsOf = (svg) => {
    const [parser, found] = [new SaxesParser(), []];
    parser.on("opentag", ({ name, attributes }) => found.push({ name, ...attributes }));
    parser.write(svg).close();
    return found;
  };

  test("diagnostics fall to none when their check passes", () => {
    const events = [started(), baseline({ diagnostics: 10 }), ...round(1, { diagnostics: 5 })];
    const { series, spent } = reportAfter([...events, ...round(2, { passed: true })]);
    const dots = elementsOf(progressChart(series[0], spent.seconds)).filter(({ name }) => name === "circle");
    expect(dots.map(({ cy }) => cy)).toEqual(["0", "75", "150"]);
  });

  test("any metric stays within its chart", () => {
    const value = fc.integer({ min: -1e9, max: 1e9 }).map((whole) => whole / 1000);
    const property = fc.property(fc.array(value, { minLength: 1 }), value, (values, target) => {
      const points = values.map((value, seconds) => ({ seconds, value }));
      const svg = progressChart({ measure: "metric", check: '<"&', target, points }, values.length - 1);
      const heights = elementsOf(svg).flatMap(({ cy, y1 }) => cy ?? y1 ?? []);
      expect(heights.filter((y) => !(y >= 0 && y <= 150))).toEqual([]);
    });
    fc.assert(property, { seed: 5 });
  });

  test("a run of 1,000 rounds has a bar for each, a bounded curve, and Markdown that fits a pull request", () => {
    const rounds = Array.from({ length: 1000 }, (_, index) => [
      ...round(index + 1, {}),
      { type: "rollback.finished", to: 1, tree: "t", reason: "why ".repeat(500) },
    ]);
    const report = reportAfter([started(), baseline({}), ...rounds.flat()]);
    expect(elementsOf(timelineChart(report)).filter(({ name }) => name === "rect")).toHaveLength(1000);
    expect(report.spend.length).toBeLessThanOrEqual(400);
    expect(spendChart(report)).toContain("Dollars spent: from 0 to 10");
    expect(markdownOf(report)).toContain("And 990 more");
    const committed = { ...report, commits: [{ commit: "c", subject: "Mend it" }] };
    expect(markdownOf(committed)).toContain("<details><summary>1 commit");
    expect(markdownOf(committed, { folds: false })).toContain("\n1 commit:\n\n- `c` Mend it");
    expect(markdownOf(report).length).toBeLessThan(65_536);
  });
});

describe("text stays text", () => {
  const pieces = [
    ...[
      "<img src=x>",
      "</pre>",
      "<!--",
      "[a](b)",
      "![a](b)",
      "[a]: b",
      "https://example.com",
      "www.example.com",
    ],
    ...[
      "@someone",
      "#12",
      "# ",
      "|",
      "\\",
      "`",
      "```",
      "\n",
      "\n\n",
      "    ",
      " ",
      "---",
      "===",
      "- ",
      "1. ",
      "> ",
    ],
    ...["*", "_", "~~", "&lt;", '"', "a"],
  ];
  const anyText = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => `${parts.join("")}z`);
  const saying = (text) =>
    reportAfter(
      [
        started({ objective: text, items: [text], checks: [{ name: text, run: text, by: "user" }] }),
        baseline({ name: text, summary: text }),
        ...round(1, { name: text, summary: text }),
        { ...reply(1), text },
        { type: "model.chosen", name: text },
        { type: "run.warned", message: text },
        { type: "protection.refused", path: text },
        { type: "tool.refused", name: "bash", summary: text, reason: text, remedy: text },
        { type: "rollback.finished", to: 0, reason: text },
        { type: "item.finished", item: 0, status: "parked", question: text },
        { type: "run.ended", outcome: "paused", reason: text, next: text },
      ],
      { files: [{ path: text, status: "added", added: 1, removed: 0 }], tests: { fixed: [text] } },
    );

  test("in Markdown it adds no element, and mentions nobody", () => {
    const parser = new MarkdownIt({ html: true, linkify: true });
    const tokensOf = (text) =>
      parser.parse(markdownOf(saying(text)), {}).flatMap((token) => token.children ?? token);
    const shapeOf = (tokens) =>
      tokens.map(({ type }) => type).filter((type) => !/^(text|code_inline|hardbreak|strong_)/.test(type));
    const expected = shapeOf(tokensOf("z"));
    const property = fc.property(anyText, (text) => {
      const tokens = tokensOf(text);
      expect(shapeOf(tokens)).toEqual(expected);
      expect(tokens.filter(({ type, content }) => type === "text" && /@|#\d/.test(content))).toEqual([]);
    });
    fc.assert(property, { seed: 5, numRuns: 150 });
  });

  test("in Markdown a name reads as it was written", () => {
    const html = new MarkdownIt().render(markdownOf(saying("a_b *c* | `d` <e>")));
    expect(html).toContain("<td>a_b *c* | `d` &lt;e&gt;</td>");
    expect(html).toContain("<td><code>a_b *c* | `d` &lt;e&gt;</code></td>");
  });

  test("in the page it adds no element or attribute", () => {
    const shapeOf = (text) =>
      htmlOf(saying(text), { ...NO_PATCH, files: [{ path: text, lines: [`+${text}`], cut: 0 }] })
        .replace(/<\/?code>/g, "")
        .replace(/"[^"<>]*"/g, "")
        .match(/<[^>]*>/g);
    const expected = shapeOf("z");
    fc.assert(
      fc.property(anyText, (text) => void expect(shapeOf(text)).toEqual(expected)),
      { seed: 5 },
    );
  });
});

describe("the diff", () => {
  const same = (text) => text;
  const diffOf = (name, lines) =>
    `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -0 +1 @@\n${lines}`;

  test("is cut by file, by line and in all, and says how much", () => {
    const many = Array.from({ length: 12 }, (_, index) => diffOf(`f ${index}`, "+x\n".repeat(600)));
    const patch = boundedPatch(diffOf("wide", `+${"x".repeat(999)}\n--- kept\n`) + many.join(""), 3, same);
    expect(patch.files[0].lines.slice(1)).toEqual([
      expect.stringMatching(/x… \(500 more characters\)$/),
      "--- kept",
    ]);
    expect(patch.files[1]).toMatchObject({ path: "f 0", cut: 101 });
    expect(patch.files.flatMap(({ lines }) => lines)).toHaveLength(5000);
    expect(htmlOf(reportAfter([started()]), patch)).toMatch(
      /601 more lines not shown[\s\S]*3 changed files not shown/,
    );
  });

  test("names a file that git quotes", () => {
    const { files } = boundedPatch('diff --git "a/caf\\303\\251" "b/caf\\303\\251"\n', 0, same);
    expect(files[0].path).toBe("café");
  });

  test("leaves out .env files and huge changes", () => {
    const files = Object.entries({ "a.js": 1, "web/.env.local": 1, lock: 50_000 });
    expect(worthShowing(files.map(([path, added]) => ({ path, added, removed: 0 })))).toEqual(["a.js"]);
  });
});
