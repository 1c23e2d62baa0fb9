import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Outputs } from "../../src/store/outputs.ts";
import { parseCall } from "../../src/tools/arguments.ts";
import { WORK_TOOLS } from "../../src/tools/builtin.ts";
import { writeFiles } from "../support/files.ts";
import { scratch } from "../support/scratch.ts";

/** A real workspace for the file tools, with a folder beside it that they must never reach. */
export function workbench(files = {}, { maxBytes = 24_000 } = {}) {
  const home = scratch({ "outside/secret.txt": "secret\n" });
  const workspace = join(home, "project");
  writeFiles(workspace, files);
  mkdirSync(join(home, "outputs"));
  const context = {
    workspace,
    outputs: new Outputs(join(home, "outputs")),
    recorder: { state: { budget: {} }, record() {} },
    writeGuards: [],
    maxBytes,
    signal: new AbortController().signal,
  };
  let calls = 0;
  return {
    home,
    workspace,
    bytes: (path) => readFileSync(join(workspace, path)),
    read: (path) => readFileSync(join(workspace, path), "utf8"),
    /** Gives the result's text, or rejects with what the model would be told. */
    async use(name, args) {
      const parsed = parseCall(WORK_TOOLS, { id: "call", name, arguments: JSON.stringify(args) });
      if (parsed.mistake) throw new Error(parsed.mistake);
      return parsed.tool.run(parsed.input, { ...context, output: String(++calls) });
    },
  };
}
