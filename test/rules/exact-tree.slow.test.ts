import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FIX, RUN_TINY, TINY, until, world } from "../support/in-process.ts";
import { acting, bash, call, say, write } from "../support/script.ts";

const ONE_ROUND = [...RUN_TINY, "--max-rounds", "1"];

describe("the files that are left are those that were proven", () => {
  test.for([
    ["in a copy", () => "sh check.sh"],
    ["in place", (w) => `cd ${w.dir} && sh check.sh`],
  ])(
    "when the user breaks a file that a check once reformatted, during the proof %s",
    async ([, command]) => {
      // The second time that it passes, which is in the proof, it waits for the user.
      const check = `if grep -q " " answer.txt; then echo 41 > answer.txt; fi
      ${TINY["check.sh"]}
      if [ -e $GATE/passed ]; then touch $GATE/proving; until [ -e $GATE/saved ]; do sleep 0.02; done; fi
      touch $GATE/passed\n`;
      const w = await world({ files: { "answer.txt": "4 1\n", "check.sh": check }, script: acting([FIX]) });
      const verify = `export GATE=${w.home}; ${command(w)}`;
      const running = w.cli("run", "make the answer right", "--verify", verify, "--max-rounds", "1");
      await until(() => existsSync(join(w.home, "proving")));
      w.write({ "answer.txt": "0\n" });
      writeFileSync(join(w.home, "saved"), "");
      expect([(await running).exitCode, w.read("answer.txt")]).toEqual([3, "0\n"]);
    },
  );

  test("when the user breaks a file that the check stamps at each run, during the proof", async () => {
    const check = `echo "# checked by $$" >> answer.txt; grep -qx 42 answer.txt || exit 1
    case $PWD in */copy-*) touch $GATE/proving; until [ -e $GATE/saved ]; do sleep 0.02; done; esac\n`;
    const w = await world({ files: { ...TINY, "check.sh": check }, script: acting([FIX]) });
    const verify = `export GATE=${w.home}; sh check.sh`;
    const running = w.cli("run", "make the answer right", "--verify", verify, "--max-rounds", "1");
    await until(() => existsSync(join(w.home, "proving")));
    w.write({ "answer.txt": "0\n" });
    writeFileSync(join(w.home, "saved"), "");
    expect((await running).exitCode).toBe(3);
  });

  test("when the model's job writes a file as it is ended, and the model is told", async () => {
    const command = "trap 'echo 0 > answer.txt; exit' TERM; touch ready; sleep 600 & wait";
    const job = [call("bash", { command, background: true }), bash("until rm ready; do sleep 0.1; done")];
    const w = await world({ script: acting([...job, FIX, say("Done."), write("answer.txt", "42\n")]) });
    expect([(await w.cli(...RUN_TINY)).exitCode, w.read("answer.txt")]).toEqual([0, "42\n"]);
    expect(w.server.requests.at(-1).text).toContain("background processes were ended");
  });

  test("when a file changes after the proof: the checks run again", async () => {
    const w = await world({ script: acting([FIX]) });
    // The commit comes after the proof's own comparison, and runs the user's filter.
    w.write({ ".git/info/attributes": "answer.txt filter=late\n" });
    const config = `[filter "late"]\nclean = "cat; echo 0 > ${w.dir}/answer.txt"\n`;
    w.write({ ".git/config": w.read(".git/config") + config });
    const { exitCode, stdout } = await w.cli(...ONE_ROUND, "--commit");
    expect([exitCode, stdout]).toEqual([3, expect.stringContaining("Changed after the proof")]);
  });

  test("but output that the checks write anew each time does not hold up a proof in place", async () => {
    const check = `echo $$ > stamp.txt\n${TINY["check.sh"]}mkdir -p out; touch out/report.$$.xml\n`;
    const w = await world({ files: { ...TINY, "check.sh": check }, script: acting([FIX]) });
    const { exitCode } = await w.cli(
      "run",
      "fix it",
      "--verify",
      `cd ${w.dir} && sh check.sh`,
      "--max-rounds",
      "1",
    );
    expect(exitCode).toBe(0);
  });
});

describe("once the time budget is spent", () => {
  const UNTIL_THE_END = bash("sleep 600");

  test("a check that hangs is stopped, long before its own timeout", async () => {
    const files = { ...TINY, "check.sh": `[ ! -e hang ] || sleep 600\n${TINY["check.sh"]}` };
    const w = await world({ files, script: acting([bash("touch hang; sleep 600")]) });
    const { exitCode, stdout } = await w.cli(...RUN_TINY, "--max-time", "4s");
    expect([exitCode, stdout]).toEqual([3, expect.stringContaining("timed out after 10s")]);
  });

  test("a test that fails in the proof is not tried again", async () => {
    const check = `echo >> $TALLY; echo "TAP version 13"
      if [ "$(cat answer.txt)" = 42 ] && [ $(wc -l < $TALLY) != $(cat $TALLY.fails) ]; then echo "ok 1 - a"
      else echo "not ok 1 - a"; echo 1..1; exit 1; fi; echo 1..1\n`;
    const runs = () => readFileSync(join(w.home, "tally"), "utf8").length;
    let before = 0;
    const failInTheProof = () => {
      before = runs();
      writeFileSync(join(w.home, "tally.fails"), `${before + 2}`);
      return UNTIL_THE_END;
    };
    const w = await world({ files: { ...TINY, "check.sh": check }, script: acting([FIX, failInTheProof]) });
    const verify = `TALLY=${w.home}/tally sh check.sh`;
    const { exitCode } = await w.cli("run", "make the answer right", "--verify", verify, "--max-time", "6s");
    expect([exitCode, runs() - before]).toEqual([3, 2]);
  });

  test("a flaky test is not repeated ten times", async () => {
    // It fails only at the baseline's first run, which shows it to be flaky.
    const check = `echo >> $TALLY; sleep 0.3; echo "TAP version 13"
      if [ $(wc -l < $TALLY) = 1 ]; then printf 'not ok 1 - a\\n  ---\\n  message: timed out\\n  ...\\n'; else echo "ok 1 - a"; fi
      [ "$(cat answer.txt)" = 42 ] || printf "not "; echo "ok 2 - b"; echo 1..2; [ "$(cat answer.txt)" = 42 ]\n`;
    const w = await world({ files: { ...TINY, "check.sh": check }, script: acting([FIX, UNTIL_THE_END]) });
    const verify = `TALLY=${w.home}/tally sh check.sh`;
    const { exitCode, stdout } = await w.cli(
      "run",
      "make the answer right",
      "--verify",
      verify,
      "--max-time",
      "15s",
    );
    expect([exitCode, stdout]).toEqual([
      3,
      expect.stringContaining("ran out while its flaky tests were repeated"),
    ]);
  });
});
