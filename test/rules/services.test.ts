import { describe, expect, test } from "vitest";
import { FIX, TINY, world } from "../support/in-process.ts";
import { needs } from "../support/programs.ts";
import { acting, bash, call, rounds, write } from "../support/script.ts";

/** It serves the answer as it was at its start, through a file that exists while it runs. */
const SERVER = `echo "serving $(cat answer.txt)"; trap 'rm "$TMPDIR/served"; exit' TERM
cp answer.txt "$TMPDIR/draft" && mv "$TMPDIR/draft" "$TMPDIR/served"; sleep 600 & wait\n`;

const goal = (service = "run: sh server.sh") => `---
checks: ['test "$(cat "$TMPDIR/served")" = 42']
services:
  - name: web
    ready: test -f "$TMPDIR/served"
    ${service}
---
Make the answer right.
`;
const files = (more = {}) => ({ ...TINY, "server.sh": SERVER, "GOAL.md": goal(), ...more });
const results = async (w) =>
  (await w.events()).filter(({ type }) => type === "tool.finished").map(({ text }) => text);
const told = (w) => JSON.stringify(w.server.requests.map(({ body }) => body));

describe.for([false, true])("with the sandbox %s", (sandbox) => {
  test("a service is up for the model, with a log, and starts afresh for the checks, the proof and a recheck", async (context) => {
    if (sandbox) needs(context, "bwrap");
    const served = bash('cat "$TMPDIR/served"');
    const log = call("read_file", { path: "output:service-web" });
    const script = acting([served, FIX, served, log]);
    const w = await world({ files: files(), script, sandbox });
    expect((await w.cli("run", "GOAL.md")).exitCode).toBe(0);
    expect((await results(w)).slice(-2)).toEqual(["exit code 0\n41", "output:service-web\n1\tserving 41"]);
    expect(told(w)).toContain("Its log is output:service-web");
    expect((await w.cli("recheck")).exitCode).toBe(0);
  });
});

test("a service that the model breaks fails the checks with its output, and the model can fix and restart it", async () => {
  const broken = write("server.sh", "echo 'no such table' >&2; exit 4\n");
  const restart = bash("job restart services");
  const script = acting([...rounds([broken]), restart, write("server.sh", SERVER), FIX, restart]);
  const w = await world({ files: files(), script });
  expect((await w.cli("run", "GOAL.md")).exitCode).toBe(0);
  const verify = (await w.events()).find(({ type }) => type === "verify.finished");
  expect(verify.results[0].digest).toMatch(/"web".*exited with 4[\s\S]*no such table/);
  expect((await results(w)).at(-1)).toBe("The services are ready.");
});

test("a mistyped service ends the run before any request", async () => {
  const w = await world({ files: files({ "GOAL.md": goal("run: ./sever.sh") }) });
  const { exitCode, all } = await w.cli("run", "GOAL.md");
  expect([exitCode, w.server.requests.length]).toEqual([2, 0]);
  expect(all).toContain('The service "web" (./sever.sh)');
});
