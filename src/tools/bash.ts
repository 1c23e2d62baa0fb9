import * as z from "zod";
import { formatDuration } from "../config/format.ts";
import { tool } from "./tool.ts";

const DEFAULT_TIMEOUT = 600;

export const bash = tool({
  name: "bash",
  description: "Run a shell command in the workspace, with no input. Gives the exit code and output.",
  effect: "command",
  schema: z.strictObject({
    command: z.string().min(1),
    timeout_s: z.number().positive().optional().describe(`default ${DEFAULT_TIMEOUT}`),
  }),
  summarize: ({ command }) => command,
  async run({ command, timeout_s = DEFAULT_TIMEOUT }, { shell, workspace, outputs, output, signal }) {
    const result = await shell.run({
      line: command,
      cwd: workspace,
      purpose: "tool",
      timeoutSeconds: timeout_s,
      logPath: outputs.pathOf(output),
      signal,
    });
    if (result.end === "aborted") throw signal.reason;
    const status =
      result.end === "timed-out"
        ? `timed out after ${formatDuration(timeout_s)}, and was stopped`
        : result.signal
          ? `killed by ${result.signal}`
          : `exit code ${result.exitCode}`;
    return {
      ok: result.end === "exited" && result.exitCode === 0,
      text: `${status}\n${result.output}`.trimEnd(),
    };
  },
});
