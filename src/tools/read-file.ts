import * as z from "zod";
import { plural } from "../util/format.ts";
import { loadBytes, loadText, locate } from "./files/load.ts";
import { pictureIn } from "./images.ts";
import { type ToolContext, tool } from "./tool.ts";

const NOTE_BYTES = 200;
const PIECE = /.{1,200}/gsu;

export const readFile = tool({
  name: "read_file",
  description: "Read a text file, an image, or output:ID. Each line comes after its number and a tab.",
  effect: "read",
  schema: z.strictObject({
    path: z.string().min(1),
    offset: z.int().min(0).optional().describe("first line, from 1"),
    limit: z.int().min(1).optional().describe("number of lines"),
  }),
  summarize: ({ path }) => path,
  run({ path, offset = 1, limit = Number.POSITIVE_INFINITY }, context) {
    const file = locate(context, path);
    const bytes = loadBytes(file, path);
    const picture = bytes && pictureIn(bytes);
    if (picture) {
      const text = `${path} is a ${picture.text}.`;
      return picture.image ? { ok: true, text, images: [picture.image] } : { ok: false, text };
    }
    const { text, isGuess } = loadText(file, path, bytes);
    if (text === "") return `${path} is empty.`;
    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    const first = Math.max(offset, 1);
    if (first > lines.length) throw new Error(`${path} has only ${plural(lines.length, "line")}.`);

    const shown: string[] = [];
    const heading = isGuess ? `${path} [not UTF-8: characters beyond ASCII may be shown wrongly]` : path;
    let room = context.maxBytes - NOTE_BYTES - Buffer.byteLength(heading);
    for (const line of lines.slice(first - 1, first - 1 + limit)) {
      const numbered = `${first + shown.length}\t${line}`;
      const size = Buffer.byteLength(numbered) + 1;
      if (size <= room) shown.push(numbered);
      else if (shown.length === 0) shown.push(`${first}\t${startOf(line, room, context)}`);
      room -= size;
      if (room <= 0) break;
    }
    const last = first + shown.length - 1;
    if (last < lines.length)
      shown.push(`[Lines ${first}-${last} of ${lines.length}. Read on with offset ${last + 1}.]`);
    return `${heading}\n${shown.join("\n")}`;
  },
});

/** No offset reaches into a line, so one that is too long to show is stored as many short ones. */
function startOf(line: string, room: number, { outputs, output }: ToolContext): string {
  const pieces = line.match(PIECE) ?? [];
  if (pieces.length <= 1) return line;
  outputs.keep(output, pieces.join("\n"));
  const start = Buffer.from(line)
    .toString("utf8", 0, Math.max(room, 0))
    .replace(/\ufffd$/, "");
  return `${start}\n[This line was cut. Read output:${output} for all of it, in pieces.]`;
}
