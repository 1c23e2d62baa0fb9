import * as z from "zod";
import { plural, someOf } from "../util/format.ts";
import { resolveInside } from "../workspace/paths.ts";
import { refuseElision } from "./files/elision.ts";
import { encodeLike, halfPairNote } from "./files/encode.ts";
import { howToChangeLineEnds, withLineEndsOf } from "./files/line-ends.ts";
import { hardLinkNote, loadText } from "./files/load.ts";
import { explainMiss, refuseLineNumbers } from "./files/near-miss.ts";
import { saveFile } from "./files/save.ts";
import { tool } from "./tool.ts";

interface Span {
  start: number;
  end: number;
  line: number;
}

export const edit = tool({
  name: "edit",
  description: "Replace exact text in a file. old_string must occur once, unless replace_all is true.",
  effect: "write",
  schema: z.strictObject({
    path: z.string().min(1),
    old_string: z.string().min(1, "must not be empty; create a file with write"),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  summarize: ({ path }) => path,
  async run({ path, old_string, new_string, replace_all }, context) {
    if (old_string === new_string)
      throw new Error("old_string and new_string are the same, so nothing would change.");
    const file = resolveInside(context.workspace, path);
    const old = loadText(file, path);
    const { text, bytes } = old;
    const spans = find(text, old_string, { overlapping: !replace_all });
    const lines = someOf(spans.map(({ line }) => String(line)));

    if (spans.length === 0)
      throw new Error(`old_string is not in ${path}. ${explainMiss(text, old_string, new_string)}`);
    if (spans.length > 1 && !replace_all) {
      throw new Error(
        `old_string occurs ${spans.length} times in ${path}, at lines ${lines}. Add the lines around it, or set replace_all.`,
      );
    }
    refuseLineNumbers(text, new_string);
    refuseElision(old_string, new_string);
    const replacement = withLineEndsOf(text, new_string);
    const kept = [...spans, { start: text.length }].map(({ start }, index) =>
      text.slice(spans[index - 1]?.end ?? 0, start),
    );
    const after = encodeLike(old, kept.join(replacement));
    if (after.equals(bytes)) throw new Error(`Nothing would change: ${howToChangeLineEnds(text)}`);
    const linked = hardLinkNote(file);
    await saveFile(context, file, bytes, after);
    return [
      `Edited ${path}: ${plural(spans.length, "replacement")}, at line ${lines}.`,
      ...halfPairNote(replacement),
      ...linked,
    ].join("\n");
  },
});

/** Where `wanted` is in `text`, taking CRLF and LF for the same: the model is never shown the difference. */
function find(text: string, wanted: string, { overlapping }: { overlapping: boolean }): Span[] {
  const plain = text.replaceAll("\r\n", "\n");
  const needle = wanted.replaceAll("\r\n", "\n");
  const [startOf, endOf] = [placesIn(text), placesIn(text)];
  const stride = overlapping ? 1 : needle.length;
  const spans: Span[] = [];
  for (let at = plain.indexOf(needle); at >= 0; at = plain.indexOf(needle, at + stride)) {
    const { index: start, line } = startOf(at);
    spans.push({ start, line, end: endOf(at + needle.length).index });
  }
  return spans;
}

/** Maps rising places in the text as the model sees it, with LF alone, to their places in `text`. */
function placesIn(text: string): (target: number) => { index: number; line: number } {
  let [seen, index, line] = [0, 0, 1];
  return (target) => {
    for (; seen < target; seen++) {
      index += text.startsWith("\r\n", index) ? 2 : 1;
      if (text[index - 1] === "\n") line++;
    }
    return { index, line };
  };
}
