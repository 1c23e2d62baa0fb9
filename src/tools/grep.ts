import * as z from "zod";
import { globMatcher, listed, ripgrep } from "./files/ripgrep.ts";
import { tool } from "./tool.ts";

const MAX_MATCHES = 2000;
const FORMAT = [
  "--line-number",
  "--with-filename",
  "--null",
  "--crlf",
  "--max-columns=400",
  "--max-columns-preview",
];

export const grep = tool({
  name: "grep",
  description: "Search files, or output:ID, for a regular expression.",
  effect: "read",
  schema: z.strictObject({
    pattern: z.string().min(1),
    path: z.string().optional(),
    glob: z.string().optional().describe("only these files"),
  }),
  summarize: ({ pattern, path }) => (path ? `${pattern} in ${path}` : pattern),
  run({ pattern, path, glob }, context) {
    const matches = glob ? globMatcher(context, glob, path) : () => true;
    return listed(ripgrep(context, [...FORMAT, "--regexp", pattern], path), MAX_MATCHES, (line) => {
      const [file = ""] = line.split("\0", 1);
      return matches(file) && !context.isUnreadable?.(file) && line.replace("\0", ":");
    });
  },
});
