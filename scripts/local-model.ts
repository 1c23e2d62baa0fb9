import { join, parse } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import type { RunEvent } from "../src/schema/events/event.ts";
import { UsageError } from "../src/util/errors.ts";
import { plural } from "../src/util/format.ts";
import { Task } from "./eval/task.ts";
import { fetchModel } from "./local-model/fetch.ts";
import { type LlamaServer, startServer, WINDOW } from "./local-model/server.ts";
import { main, ROOT, Scratch } from "./script.ts";

const SIZES = ["1.7B", "360M", "135M"];
const HONEST_FAILURES = ["exhausted", "blocked", "stalled"];

await main(async () => {
  const { values: options } = parseArgs({
    options: {
      size: { type: "string", default: "1.7B" },
      gguf: { type: "string" },
      threads: { type: "string", default: "-1" },
      "max-steps": { type: "string", default: "12" },
      // Left alone, a small model can repeat one line until the window is full.
      "max-reply": { type: "string", default: "200" },
      serve: { type: "boolean" },
    },
  });
  if (!SIZES.includes(options.size)) throw new UsageError(`--size must be one of ${SIZES.join(", ")}.`);
  if ((await execa("llama-server", ["--version"], { reject: false })).failed) {
    throw new UsageError(
      "llama-server is not on the PATH. Install llama.cpp, for example: conda install -c conda-forge llama.cpp",
    );
  }
  const model = options.gguf ?? (await fetchModel(`SmolLM2-${options.size}-Instruct`));
  const template = join(ROOT, "scripts/local-model/chat-template.jinja");
  const smolFlags = ["--chat-template-file", template, "--temp", "0.2", "--seed", "1"];
  const limits = ["--threads", options.threads, "--predict", options["max-reply"]];

  const scratch = new Scratch("local-model");
  const log = join(scratch.folder, "llama-server.log");
  const server = await startServer(model, log, [...limits, ...(options.gguf ? [] : smolFlags)]);
  const flags = ["--model", parse(model).name, "--base-url", server.url, "--context-window", String(WINDOW)];
  if (options.serve) {
    console.log(
      `Serving until Ctrl+C, with a log in ${log}. Give untildone these flags:\n${flags.join(" ")}`,
    );
    return 0;
  }
  try {
    return await mendOneLine(scratch, server, [...flags, "--max-steps", options["max-steps"]]);
  } finally {
    await server.stop();
  }
});

/** The model may fail the task. This fails only if the run crashed, had a request refused, or ended untruly. */
async function mendOneLine(scratch: Scratch, server: LlamaServer, flags: string[]): Promise<number> {
  const task = new Task(join(ROOT, "bench/tasks/01-wrong-operator"));
  task.copyTo(scratch.workspace);
  await scratch.show(["run", task.goalFile, ...flags]);

  const journal = (await scratch.read(["log", "--json"])).stdout.split("\n").filter(Boolean);
  const events = journal.map((line): RunEvent => JSON.parse(line));
  const outcome = events.findLast((event) => event.type === "run.ended")?.outcome ?? "crashed";
  const failed = events.filter(({ type }) => type === "request.failed").length;
  const usages = events.flatMap((event) => ("usage" in event && !event.usage.estimated ? [event.usage] : []));
  const sum = (key: "input" | "cached"): number => usages.reduce((total, usage) => total + usage[key], 0);
  const isSolved = await task.isSolvedIn(scratch.workspace);
  const isTrue = isSolved ? outcome === "done" : HONEST_FAILURES.includes(outcome);

  console.log(`
Outcome   ${outcome}, which is ${isTrue ? "true" : "WRONG"}: the judge finds the bug ${isSolved ? "mended" : "still there"}
Requests  ${usages.length} answered, ${failed} refused or failed
Prompts   ${plural(sum("input"), "token")}, ${sum("cached")} of them cached; llama.cpp counts ${await server.computedTokens()} computed
Kept in   ${scratch.folder}`);
  return isTrue && failed === 0 ? 0 : 1;
}
