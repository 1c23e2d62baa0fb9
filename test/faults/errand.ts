import { bash, edit, say, write } from "../support/script.ts";

/** A goal of three rounds. `log/` is ignored, and holds the id of each command that really started. */
export const FILES = {
  ".gitignore": "log/\n",
  "log/starts": "",
  "tally.txt": "tally: one\n",
  "check.sh": `for file in a.txt b.txt c.txt d.txt e.txt; do test -s $file || { echo "$file is missing"; exit 1; }; done
grep -qx "tally: one two three four" tally.txt || { cat tally.txt; exit 1; }
`,
};
export const RUN = ["run", "make the five files and finish the tally", "--verify", "sh check.sh"];

const command = (line) => (id) => bash(`echo ${id} >> log/starts; ${line}`);
// Made twice, one of these edits would still match, and leave a word too many.
const tally = (last, next) => () => edit("tally.txt", last, `${last} ${next}`);

const ROUNDS = [
  [() => write("a.txt", "a\n".repeat(2000)), tally("one", "two"), command("sleep 0.03; echo b > b.txt")],
  // One child stays in the command's group, and one leaves it.
  [
    command("sleep 600 & setsid sleep 600 & echo c > c.txt"),
    tally("two", "three"),
    () => write("d.txt", "d\n"),
  ],
  [command("seq 20000; sleep 0.03; echo e > e.txt"), tally("three", "four")],
];
const WORK = ROUNDS.flatMap((round) => round.map((make, index) => ({ make, opensRound: index === 0 })));

/** A model that knows only what the history tells it. Work that was interrupted is issued again, under a new id. */
export function errandModel() {
  let issued = 0;
  return ({ phase, messages }) => {
    if (phase !== "act") return say("1. Make the files");
    const finished = messages.findLastIndex(
      ({ role, text }) => role === "tool" && !/was interrupted/.test(text),
    );
    const next = finished < 0 ? 0 : Number(/^work(\d+)_/.exec(messages[finished].call)[1]) + 1;
    const hasStopped = messages
      .slice(finished + 1)
      .some(({ role, calls }) => role === "assistant" && !calls.length);
    if (next === WORK.length || (WORK[next].opensRound && !hasStopped)) return say("That should do it.");
    const id = `work${next}_${++issued}`;
    return { calls: [{ ...WORK[next].make(id).calls[0], id }] };
  };
}
