import * as z from "zod";
import { loadText, locate } from "./files/load.ts";
import { tool } from "./tool.ts";

const FOOTER_BYTES = 200;

export const readFile = tool({
  name: "read_file",
  description: "Read a text file, or output:ID. Each line comes after its number and a tab.",
  effect: "read",
  schema: z.strictObject({
    path: z.string().min(1),
    offset: z.int().min(0).optional().describe("first line, from 1"),
    limit: z.int().min(1).optional().describe("number of lines"),
  }),
  summarize: ({ path }) => path,
  run({ path, offset = 1, limit = Number.POSITIVE_INFINITY }, context) {
    const { text } = loadText(locate(context, path), path);
    if (text === "") return `${path} is empty.`;
    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    const first = Math.max(offset, 1);
    if (first > lines.length) throw new Error(`${path} has only ${lines.length} lines.`);

    const shown: string[] = [];
    let room = context.maxBytes - FOOTER_BYTES;
    for (const line of lines.slice(first - 1, first - 1 + limit)) {
      const numbered = `${first + shown.length}\t${line}`;
      room -= Buffer.byteLength(numbered) + 1;
      if (room < 0 && shown.length > 0) break;
      shown.push(numbered);
    }
    const last = first + shown.length - 1;
    if (last < lines.length)
      shown.push(`[Lines ${first}-${last} of ${lines.length}. Read on with offset ${last + 1}.]`);
    return `${path}\n${shown.join("\n")}`;
  },
});
