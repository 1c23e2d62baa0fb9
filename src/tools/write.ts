import * as z from "zod";
import { resolveInside } from "../workspace/paths.ts";
import { decodeFile, withLineEndsOf } from "./files/encoding.ts";
import { loadBytes } from "./files/load.ts";
import { saveFile } from "./files/save.ts";
import { tool } from "./tool.ts";

export const write = tool({
  name: "write",
  description: "Create a file, or replace all of one.",
  effect: "write",
  schema: z.strictObject({ path: z.string().min(1), content: z.string() }),
  summarize: ({ path }) => path,
  async run({ path, content }, context) {
    const file = resolveInside(context.workspace, path);
    const before = loadBytes(file, path);
    const old = before && decodeFile(before);
    const after = old
      ? old.encode(withLineEndsOf(old.text, content.replace(/^\ufeff/, "")))
      : Buffer.from(content);
    await saveFile(context, file, before, after);
    return `${before ? "Replaced" : "Created"} ${path} (${after.length} bytes).`;
  },
});
