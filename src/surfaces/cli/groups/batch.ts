import type { Command } from "commander";
import { addFlags, addRunFlags, flag } from "../../flags/add.ts";
import { addTemporalFlags } from "../../flags/temporal.ts";
import { action } from "../action.ts";

export function addBatchCommands(program: Command): void {
  program.commandsGroup("Many goals:");

  const batch = program
    .command("batch")
    .description("run a file of goals, each to its own branch; run it again to continue")
    .argument("<file>", "a YAML list of jobs")
    .option("--jobs <count>", "how many run at once (default: 4; in a fleet, as many as the workers take)")
    .option(
      "--merge <branch>",
      "merge the finished jobs of each repository into this new branch, and prove it",
    )
    .option("--fresh", "forget what earlier starts of this file did and spent")
    .option("--json", "print only what happens to each job, one JSON object a line")
    .action(action(async () => (await import("../commands/batch.ts")).batch));
  addRunFlags(batch, ["Model", "Permission"]);
  addFlags(batch, "Budget, for the sum over all jobs and restarts", [
    flag("--max-time <time>", "such as 40h"),
    flag("--max-cost <usd>", "such as 100"),
    flag("--max-tokens <count>", "such as 50M; cached ones count"),
    flag("--max-steps <count>", "model replies"),
    flag("--max-rounds <count>", "rounds of work, each followed by the checks"),
  ]);
  addRunFlags(batch, ["Sandbox"]);
  addTemporalFlags(batch);
  addFlags(batch, "Temporal", [
    flag("--state-remote <url>", "a private git repository, to which workers push each round"),
    flag("--heartbeat-timeout <time>", "a job goes to another worker after this silence (default: 30s)"),
  ]);

  const worker = program
    .command("worker")
    .description("take the jobs of batches from a Temporal server, as one machine of a fleet")
    .option("--jobs <count>", "how many run at once (default: 4)")
    .action(action(async () => (await import("../commands/worker.ts")).worker));
  addTemporalFlags(worker);
}
