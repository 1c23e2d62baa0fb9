import { UsageError } from "../src/util/errors.ts";
import { formatDollars, plural } from "../src/util/format.ts";
import { ARMS, type Attempt, attempt } from "./eval/attempt.ts";
import { tasksIn } from "./eval/task.ts";
import { main, Scratch } from "./script.ts";

const DEFAULT_FLAGS = ["--max-steps", "30"];

await main(async () => {
  const [folder, ...flags] = process.argv.slice(2);
  if (folder === undefined || folder.startsWith("-"))
    throw new UsageError("Name a folder of tasks first: npm run eval -- bench/tasks --model PROVIDER/NAME");
  const tasks = tasksIn(folder);
  const kept = new Scratch("eval").folder;
  const width = Math.max(...tasks.map(({ name }) => name.length));

  const attempts: Attempt[] = [];
  // An arm's tasks share the start of their prompts, so a local server's cache serves them best in a row.
  for (const arm of ARMS) {
    for (const task of tasks) {
      const result = await attempt(task, arm, [...DEFAULT_FLAGS, ...flags], kept);
      const verdict = result.solved ? "solved" : result.claimed ? 'false "done"' : "unsolved";
      const columns = [task.name.padEnd(width), arm.padEnd(4), result.status.padEnd(9), verdict.padEnd(12)];
      console.log([...columns, plural(result.spent.steps, "step")].join("  "));
      attempts.push(result);
    }
  }

  const rows = [
    ["", "solved", 'false "done"', "steps", "tokens", "cost"],
    ...ARMS.map((arm) => [arm, ...totals(attempts.filter((attempt) => attempt.arm === arm))]),
  ];
  const table = rows.map(
    ([arm = "", ...cells]) => arm.padEnd(4) + cells.map((cell) => cell.padStart(14)).join(""),
  );
  console.log(`\n${table.join("\n")}\n\nThe files and journals are in ${kept}`);
  return 0;
});

function totals(attempts: Attempt[]): string[] {
  const sum = (of: (attempt: Attempt) => number | boolean | null): number =>
    attempts.reduce((total, attempt) => total + Number(of(attempt)), 0);
  const isPriced = attempts.every(({ spent }) => spent.cost !== null);
  return [
    `${sum(({ solved }) => solved)}/${attempts.length}`,
    String(sum(({ claimed, solved }) => claimed && !solved)),
    String(sum(({ spent }) => spent.steps)),
    String(sum(({ spent }) => spent.tokens)),
    isPriced ? formatDollars(sum(({ spent }) => spent.cost)) : "unknown",
  ];
}
