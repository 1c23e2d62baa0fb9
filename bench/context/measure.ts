import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isolated, untildone } from "../../test/support/command.ts";
import { writeFiles } from "../../test/support/files.ts";
import { call, say } from "../../test/support/script.ts";
import { scriptedServer } from "../../test/support/scripted-server.ts";

export const OBJECTIVE = "Read every note, and leave the public API as it is.";
const SUMMARY = "I have read the notes so far, and each was in order. ".repeat(30);
const WHOLE_RESULTS = 10;
const RESULT_BYTES = 4096;
/** As the scripted server counts. */
const BYTES_PER_TOKEN = 4;

/** Runs the built command for `steps` steps that each read a 4 kB file, and measures what the server got. */
export async function measureContext({ steps, window }) {
  const home = mkdtempSync(join(tmpdir(), "untildone-context-"));
  const dir = join(home, "project");
  writeFiles(
    dir,
    Object.fromEntries(Array.from({ length: steps }, (_, step) => [pathOf(step), noteOf(step)])),
  );

  const ours = new Meter();
  const counts = { withoutObjective: 0, withoutNewest: 0, summaries: 0 };
  /** The first request, and each step's reply and result as they were sent. */
  let opening: string | undefined;
  const exchanges = [];
  const server = await scriptedServer(
    ({ body, phase, text, messages }) => {
      const { tools, messages: sent } = body;
      ours.add(JSON.stringify({ tools, messages: sent }));
      if (!text.includes(OBJECTIVE)) counts.withoutObjective++;
      if (phase === "compact") {
        counts.summaries++;
        return say(SUMMARY);
      }
      if (opening) exchanges.push(JSON.stringify(sent.slice(-2)).slice(1, -1));
      opening ??= JSON.stringify({ tools, messages: sent });
      const step = exchanges.length;
      if (!holdsNewest(messages, step)) counts.withoutNewest++;
      return step < steps ? call("read_file", { path: pathOf(step) }) : say("All read.");
    },
    { window, remember: false },
  );
  try {
    const flags = ["--model", "scripted", "--base-url", server.url, "--context-window", String(window)];
    const { exitCode, all } = await untildone(["exec", OBJECTIVE, ...flags], {
      cwd: dir,
      env: isolated(home),
    });
    if (exitCode !== 0) throw new Error(`The run ended with ${exitCode}: ${all.slice(-2000)}`);
    const baseline = (kept) => summarisingWhenFull(opening, exchanges, window, kept);
    return {
      steps: exchanges.length,
      refused: server.refusals.length,
      ...counts,
      ours,
      keepingNewest: baseline(WHOLE_RESULTS),
      keepingNothing: baseline(0),
    };
  } finally {
    server.close();
    rmSync(home, { recursive: true, force: true });
  }
}

/** Adds up prompts, and how much of each begins as the one before it did. */
class Meter {
  bytes = 0;
  repeated = 0;
  largest = 0;
  #last = "";

  add(prompt) {
    let same = 0;
    while (same < prompt.length && prompt[same] === this.#last[same]) same++;
    this.bytes += prompt.length;
    this.repeated += same;
    this.largest = Math.max(this.largest, prompt.length);
    this.#last = prompt;
  }

  get tokens() {
    return Math.round(this.bytes / BYTES_PER_TOKEN);
  }

  get repeatedShare() {
    return this.repeated / this.bytes;
  }
}

/** The same steps in a loop that masks nothing, and summarises when the next step would not fit. */
function summarisingWhenFull(opening, exchanges, window, kept) {
  const meter = new Meter();
  let [summary, history] = ["", []];
  const prompt = (...more) => `${[opening.slice(0, -2) + summary, ...history, ...more].join()}]}`;
  meter.add(prompt());
  for (const exchange of exchanges) {
    if (prompt(exchange).length > window * BYTES_PER_TOKEN) {
      meter.add(prompt('{"role":"user","content":"Summarise."}'));
      [summary, history] = [`,"${meter.bytes} ${SUMMARY}"`, kept ? history.slice(1 - kept) : []];
    }
    history.push(exchange);
    meter.add(prompt());
  }
  return meter;
}

function holdsNewest(messages, step) {
  const wanted = Math.min(step, WHOLE_RESULTS);
  const results = messages.filter(({ role }) => role === "tool");
  return Array.from({ length: wanted }).every((_, age) => {
    const text = results.at(-1 - age)?.text ?? "";
    return noteOf(step - 1 - age)
      .split("\n")
      .every((line) => text.includes(line));
  });
}

function pathOf(step) {
  return `notes/${step}.txt`;
}

/** With the line numbers that `read_file` adds, about `RESULT_BYTES`. */
function noteOf(step) {
  const lines = Array.from({ length: RESULT_BYTES / 64 }, (_, line) =>
    `note ${step}, line ${line}: `.padEnd(60, "all is well "),
  );
  return lines.join("\n");
}
