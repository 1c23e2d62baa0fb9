import * as z from "zod";
import { search } from "./files/ripgrep.ts";
import { tool } from "./tool.ts";

const MAX_FILES = 5000;

export const glob = tool({
  name: "glob",
  description: "List the files that match a pattern such as src/**/*.ts.",
  effect: "read",
  schema: z.strictObject({ pattern: z.string().min(1), path: z.string().optional().describe("folder") }),
  summarize: ({ pattern, path }) => (path ? `${pattern} in ${path}` : pattern),
  run: ({ pattern, path }, context) =>
    search(context, {
      args: ["--files"],
      path,
      glob: pattern,
      maxMatches: MAX_FILES,
      parse: (file) => ({ file, shown: file }),
      listsLinks: true,
    }),
});
