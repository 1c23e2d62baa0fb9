import * as z from "zod";
import { globMatcher, listed, ripgrep } from "./files/ripgrep.ts";
import { tool } from "./tool.ts";

const MAX_FILES = 5000;

export const glob = tool({
  name: "glob",
  description: "List the files that match a pattern such as src/**/*.ts.",
  effect: "read",
  schema: z.strictObject({ pattern: z.string().min(1), path: z.string().optional().describe("folder") }),
  summarize: ({ pattern, path }) => (path ? `${pattern} in ${path}` : pattern),
  run({ pattern, path }, context) {
    const matches = globMatcher(context, pattern, path);
    return listed(
      ripgrep(context, ["--files"], path),
      MAX_FILES,
      (file) => matches(file) && !context.isUnreadable?.(file) && file,
    );
  },
});
