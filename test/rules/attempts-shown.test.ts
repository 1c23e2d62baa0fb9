import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { entryRows } from "../../src/surfaces/terminal/draw/entry.ts";
import { panelRows } from "../../src/surfaces/terminal/draw/panel.ts";
import { EMPTY_VIEW, reduce } from "../../src/surfaces/view/view.ts";
import { RUN_TINY, until, world } from "../support/in-process.ts";
import { acting, byAttempt, rounds, write } from "../support/script.ts";

const viewAfter = (events) => events.reduce((view, event) => reduce(view, { event }), EMPTY_VIEW);
const plain = (rows) => stripVTControlCharacters(rows.join("\n"));

test("the panel, the progress file and the report show each attempt apart", async () => {
  let hasLost = false;
  const lose = () => {
    hasLost = true;
    return { hang: true };
  };
  const w = await world({
    files: { "answer.txt": "41\n", "check.sh": "exit $((42 - $(cat answer.txt)))\n" },
    script: byAttempt({
      1: acting(rounds([write("answer.txt", "39\n"), write("answer.txt", "40\n")]), lose),
      2: acting([() => until(() => hasLost).then(() => write("answer.txt", "42\n"))]),
    }),
  });
  expect((await w.cli(...RUN_TINY, "--attempts", "2")).exitCode).toBe(0);

  const events = await w.events();
  const racing = viewAfter(
    events.slice(
      0,
      events.findIndex(({ type }) => type === "attempt.ended"),
    ),
  );
  expect(plain(panelRows(racing, true, 100, 3))).toMatch(
    /attempts.*\n +1 +scripted +working .*exit code 2\n +2 +scripted +working .*all pass/s,
  );
  const calls = racing.transcript.filter(({ kind }) => kind === "call");
  expect(calls.map((call) => plain(entryRows(call, 80)).slice(0, 5))).toEqual(["[1] ●", "[1] ●", "[2] ●"]);
  expect(calls.map(({ edit }) => edit.after)).toEqual(["39\n", "40\n", "42\n"]);
  expect(w.read(".untildone/PROGRESS.md")).toMatch(
    /\| 1 \| scripted \| stopped .*exit code 2 \|\n\| 2 \| scripted \| proven, kept /,
  );

  const report = JSON.parse((await w.cli("report", "--json", "--html", "../run.html")).stdout);
  const results = ({ rounds }) => rounds.map(({ result }) => result);
  expect(report.attempts.map(results)).toEqual([["exit code 3", "exit code 2", ""], ["The checks pass"]]);
  expect(report.rounds).toEqual(report.attempts[1].rounds);
  expect(report.series[0].points.map(({ value }) => value).join("")).toMatch(/^01+$/);
  expect(report.attempts.map(({ spent }) => spent.steps)).toEqual([5, 3]);
  expect((await w.cli("report")).stdout).toMatch(
    /## Attempts.*\| 2 \| scripted \| proven, kept \| all pass \|/s,
  );
  expect(w.read("../run.html").match(/(?<=<h2>)(Attempt.*?|Over time)(?=<)/g)).toEqual([
    "Attempts",
    "Over time",
    "Attempt 1",
  ]);
});
