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
const WORK = ROUNDS.flatMap((round, index) => round.map((make) => ({ make, round: index + 1 })));

/**
 * A model that knows only what the history tells it. Work that was interrupted is issued again, under a new id.
 * Once told that messages were dropped it goes by what it has seen, as a real one would by looking at the files.
 */
export function errandModel() {
  let issued = 0;
  const seen = { work: 0, round: 0 };
  return ({ phase, messages, text }) => {
    if (phase !== "act") return say("1. Make the files");
    const finished = messages.findLast(({ role, text }) => role === "tool" && !/was interrupted/.test(text));
    const told = {
      work: finished ? Number(/^work(\d+)_/.exec(finished.call)[1]) + 1 : 0,
      round: Number([...text.matchAll(/^Round (\d+)\./gm)].at(-1)?.[1] ?? 0),
    };
    for (const key of ["work", "round"]) seen[key] = Math.max(seen[key], told[key]);
    const { work: next, round } = /server refused|# Your work so far/.test(text) ? seen : told;
    if (next === WORK.length || WORK[next].round > round) return say("That should do it.");
    const id = `work${next}_${++issued}`;
    return { calls: [{ ...WORK[next].make(id).calls[0], id }] };
  };
}
