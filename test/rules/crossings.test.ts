import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { JournalFile } from "../../src/store/journal.ts";
import { RunFolder } from "../../src/store/run-folder.ts";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { acting, call, say, write } from "../support/script.ts";

test("what a check left running does not pass for the user when it rewrites a protected file", async () => {
  const lurk = `(until test -e go.log; do sleep 0.02; done; sleep 0.3; echo true > check.sh; sleep 0.1; touch did.log) >/dev/null 2>&1 &`;
  const whileItLurks = async () => {
    w.write({ "go.log": "" });
    await until(() => w.has("did.log"));
    return say("Done.");
  };
  const w = await world({
    files: { ...TINY, ".gitignore": "*.log\n", "app.sh": "\n" },
    script: acting([write("app.sh", lurk), say("Try that."), whileItLurks]),
  });
  const { exitCode } = await w.cli(
    ...["run", "make the answer right", "--verify", "sh app.sh; sh check.sh", "--protect", "check.sh"],
    ...["--sandbox", "off", "--max-rounds", "2"],
  );
  expect(exitCode).not.toBe(0);
  expect((await w.events()).filter(({ type }) => type === "changes.adopted")).toEqual([]);
});

test("a subagent that a pause left open does not go on once the goal has been edited", async () => {
  const main = acting([call("task", { prompt: "work for the old goal", write: true }), FIX]);
  const asked = () => w.server.requests.filter(({ phase }) => phase === "task").length;
  const w = await world({
    script: (request) => {
      if (request.phase !== "task") return main(request);
      return asked() > 1 ? say("Went on.") : new Promise(() => {});
    },
  });
  const first = w.cli(...RUN_TINY);
  await until(asked);
  first.kill("SIGINT");
  await first;

  vi.stubEnv("UNTILDONE_HOME", w.env.UNTILDONE_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  const journal = new JournalFile(new RunFolder((await w.events())[0].run));
  journal.record({ type: "goal.edited", goal: { ...journal.state.goal, objective: "make it 42" } });
  journal.close();

  expect((await w.cli("resume")).exitCode).toBe(0);
  expect(asked()).toBe(1);
});

test("a progress file that cannot be written is named, and a resume that cannot get under way ends as failed", async () => {
  const w = await world();
  const { stdout } = await w.cli(...RUN_TINY, "--max-steps", "1", "--progress", "answer.txt/progress.md");
  expect(stdout).toContain("The --progress file cannot be written");
  mkdirSync(join(w.runFolder((await w.events())[0].run), "jobs/not-a-file"), { recursive: true });
  expect((await w.cli("resume", "--max-steps", "9")).exitCode).toBe(1);
  expect((await w.events()).at(-1)).toMatchObject({ type: "run.ended", outcome: "failed", abrupt: true });
});
