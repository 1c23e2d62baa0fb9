import { Capture } from "../../../process/capture.ts";
import { oneLine } from "../../../util/format.ts";
import type { AgentProgram } from "../program.ts";
import { failureOf } from "../stream.ts";

/** Any command: the prompt is its standard input, and the reply its standard output. It has no session. */
export function plainCommand(line: string): AgentProgram {
  return {
    name: `"${oneLine(line, 40)}"`,
    reports: [],
    async run({ start, prompt }) {
      const program = start(line, prompt);
      const reply = new Capture();
      for await (const chunk of program.stdout) reply.write(chunk);
      reply.close();
      const end = await program.ended;
      if (end.exitCode !== 0) throw failureOf(end);
      return reply.text.trim();
    },
  };
}
