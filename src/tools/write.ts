import * as z from "zod";
import { resolveInside } from "../workspace/paths.ts";
import { decodeFile, withLineEndsOf } from "./files/encoding.ts";
import { loadBytes } from "./files/load.ts";
import { refuseLineNumbers } from "./files/near-miss.ts";
import { saveFile } from "./files/save.ts";
import { tool } from "./tool.ts";

export const write = tool({
  name: "write",
  description: "Create a file, or replace all of one.",
  effect: "write",
  schema: z.strictObject({ path: z.string().min(1), content: z.string() }),
  summarize: ({ path }) => path,
  async run({ path, content }, context) {
    if (path.endsWith("/"))
      throw new Error(`${path} names a folder. Write a file in it, and the folder is made.`);
    const file = resolveInside(context.workspace, path);
    const before = loadBytes(file, path);
    const old = before && decodeFile(before);
    if (old) refuseLineNumbers(old.text, content);
    const after = old
      ? old.encode(withLineEndsOf(old.text, content.replace(/^\ufeff/, "")))
      : Buffer.from(content);
    await saveFile(context, file, before, after);
    return `${before ? "Replaced" : "Created"} ${path} (${after.length} bytes).`;
  },
});
