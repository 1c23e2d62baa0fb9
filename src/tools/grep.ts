import * as z from "zod";
import { search } from "./files/ripgrep.ts";
import { tool } from "./tool.ts";

const MAX_MATCHES = 2000;
const FORMAT = [
  "--line-number",
  "--with-filename",
  "--null",
  "--crlf",
  "--binary",
  "--max-columns=400",
  "--max-columns-preview",
];
/** A NUL follows the name of a text file. A binary file gets one line that says that it matches. */
const FILE = /^[^\0]*?(?=\0|: binary file matches|$)/;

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
  run: ({ pattern, path, glob }, context) =>
    search(context, {
      args: [...FORMAT, "--regexp", pattern],
      path,
      glob,
      maxMatches: MAX_MATCHES,
      parse: (line) => ({ file: FILE.exec(line)?.[0] ?? line, shown: line.replace("\0", ":") }),
    }),
});
