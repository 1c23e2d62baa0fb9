// What a goal costs in runs of the test suite, and in disk: npx tsx bench/suite.ts. It fails if a target is missed.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isolated, parseEvents, untildone } from "../test/support/command.ts";
import { commitAll, makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";
import { acting, rounds, write } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";
import { diskMiB } from "./soak/gauges.ts";

const SLOW_SECONDS = 40;
const ANSWERS = 'test "$(cat answer.txt)" = 42\n';
const SLOW_SUITE = `import assert from "node:assert";
import { readFileSync } from "node:fs";
import { test } from "node:test";
test("is slow", () => new Promise((done) => setTimeout(done, ${SLOW_SECONDS * 1000})));
test("is fine", () => {});
test("answers", () => assert.equal(readFileSync("answer.txt", "utf8"), "42"));
`;
/** One more test passes in each round, so that the run does not stall. */
const BUILDS = `mkdir -p out; head -c 20000000 /dev/urandom > out/bundle.bin
echo 1..8
for n in $(seq 8); do if [ $n -le "$(cat answer.txt)" ]; then echo "ok $n - case $n"; else echo "not ok $n - case $n"; fi; done
test "$(cat answer.txt)" = 8
`;

/** Takes a project to `done`, with one of `answers` written in each round. */
async function afterGoal(files, check, answers, measure) {
  const home = makeFolder();
  const cwd = join(home, "project");
  writeFiles(cwd, { "answer.txt": "0", ...files });
  commitAll(cwd);
  const server = await scriptedServer(acting(rounds(answers.map((one) => write("answer.txt", `${one}`)))));
  try {
    const env = isolated(home, {
      UNTILDONE_MODEL: "scripted",
      OPENAI_BASE_URL: server.url,
      COUNT: join(home, "count"),
    });
    const args = ["run", "make the answer right", "--verify", check, "--sandbox", "off", "--json"];
    const { stdout } = await untildone(args, { cwd, env, reject: true });
    const verdicts = parseEvents(stdout).filter(({ type }) => type === "verify.finished");
    if (verdicts.length !== answers.length) throw new Error(`The goal took ${verdicts.length} rounds.`);
    return measure(env, verdicts);
  } finally {
    server.close();
    removeFolder(home);
  }
}

function report(row, isMet) {
  console.log(`${row}: ${isMet ? "met" : "MISSED"}`);
  if (!isMet) process.exitCode = 1;
}

await afterGoal({ "check.sh": `echo >> "$COUNT"\n${ANSWERS}` }, "sh check.sh", [42], ({ COUNT }) => {
  const runs = readFileSync(COUNT, "utf8").length;
  report(`full suite runs for a fix that takes one round: ${runs} (target 3)`, runs <= 3);
});

await afterGoal({ "a.test.mjs": SLOW_SUITE }, "node --test", [41, 42], (_, [failing, passing]) => {
  const [part, whole] = [failing, passing].map(({ results }) => results[0].seconds.toFixed(1));
  report(
    `checks of a round that still fails: ${part} s, and of one that is kept as best: ${whole} s`,
    part < SLOW_SECONDS && whole >= SLOW_SECONDS,
  );
});

await afterGoal({ "check.sh": BUILDS }, "sh check.sh", [1, 2, 3, 4, 5, 6, 7, 8], ({ UNTILDONE_HOME }) => {
  const mebibytes = diskMiB(UNTILDONE_HOME);
  report(
    `state folder after 8 rounds of 20 MB: ${mebibytes.toFixed(1)} MiB (target under 65)`,
    mebibytes < 65,
  );
});
