import * as z from "zod";
import { plural } from "../util/format.ts";
import { type DecodedText, decodeText } from "../util/text.ts";
import { resolveInside } from "../workspace/paths.ts";
import { refuseElision } from "./files/elision.ts";
import { encodeLike, halfPairNote } from "./files/encode.ts";
import { howToChangeLineEnds, withLineEndsOf } from "./files/line-ends.ts";
import { hardLinkNote, loadBytes } from "./files/load.ts";
import { refuseLineNumbers } from "./files/near-miss.ts";
import { refuseUnlikelyPath } from "./files/new-path.ts";
import { saveFile } from "./files/save.ts";
import { tool } from "./tool.ts";

/** Losing fewer lines than this is not worth a remark. */
const MANY_LINES = 20;

/** An object or a list, sent as the content of a JSON file, can only mean its JSON. */
const UnquotedJson = z.looseObject({
  path: z.string().regex(/\.(\w*json[c5]?|ipynb|webmanifest)$|(^|\/)\.(babel|eslint|prettier|swc)rc$/i),
  content: z.union([z.array(z.unknown()), z.record(z.string(), z.unknown())]),
});

export const write = tool({
  name: "write",
  description: "Create a file, or replace all of one.",
  effect: "write",
  schema: z.preprocess(
    (input) => {
      const json = UnquotedJson.safeParse(input).data;
      return json ? { ...json, content: `${JSON.stringify(json.content, null, 2)}\n` } : input;
    },
    z.strictObject({ path: z.string().min(1), content: z.string() }),
  ),
  summarize: ({ path }) => path,
  async run({ path, content }, context) {
    if (path.endsWith("/"))
      throw new Error(`${path} names a folder. Write a file in it, and the folder is made.`);
    const file = resolveInside(context.workspace, path);
    const before = loadBytes(file, path);
    if (!before) refuseUnlikelyPath(context.workspace, file, path);
    const old = before && decodeText(before);
    const { after, notes } = old
      ? replacing(old, content.replace(/^\ufeff/, ""))
      : { after: Buffer.from(content), notes: [] };
    if (before?.equals(after))
      return [`${path} already has this content, so nothing changed.`, ...notes].join("\n");
    const linked = hardLinkNote(file);
    await saveFile(context, file, before, after);
    return [
      `${before ? "Replaced" : "Created"} ${path} (${after.length} bytes).`,
      ...notes,
      ...halfPairNote(content),
      ...linked,
    ].join("\n");
  },
});

/** The bytes that take the place of `old`, and what the model should know of the difference. */
function replacing(old: DecodedText, content: string): { after: Buffer; notes: string[] } {
  refuseLineNumbers(old.text, content);
  refuseElision(old.text, content, { anyComment: true });
  // A script with CRLF line ends cannot start, so they are never what was wanted.
  const text = content.startsWith("#!") ? content : withLineEndsOf(old.text, content);
  const [had, has] = [lineCount(old.text), lineCount(text)];
  const notes = [
    ...(text === content ? [] : [howToChangeLineEnds(old.text)]),
    ...(had - has >= Math.max(MANY_LINES, has) ? [`It had ${plural(had, "line")}, and now has ${has}.`] : []),
  ];
  return { after: encodeLike(old, text), notes };
}

function lineCount(text: string): number {
  return text.trimEnd().split("\n").length;
}
