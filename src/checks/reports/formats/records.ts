import * as z from "zod";
import { type Assertion, numbered } from "../assertions.ts";
import type { Findings } from "../findings.ts";
import type { Format } from "../format.ts";
import { filesLeft, parseLine, readLines } from "../lines.ts";

const text = z.string().optional();
const outcome = {
  status: z.enum(["passed", "failed", "skipped"]),
  file: text,
  variant: text,
  message: text,
  place: text,
};

const Entry = z.discriminatedUnion("is", [
  z.object({ is: z.literal("runner"), name: z.string() }),
  z.object({ is: z.literal("test"), title: z.string(), ...outcome }),
  z.object({ is: z.literal("load-error"), file: z.string(), message: z.string() }),
  z.object({
    is: z.literal("assertion"),
    group: z.string(),
    serial: z.number(),
    stray: z.boolean().optional(),
    ...outcome,
  }),
]);

/** What our probes write from inside vitest, Jest, Mocha, node:test and tape. */
export const records: Format = ({ results }) => ({
  async read(findings) {
    for (const path of await filesLeft(results, ".records")) await readRecords(path, findings);
  },
});

async function readRecords(path: string, findings: Findings): Promise<void> {
  const groups = new Map<number, { title: string; assertions: Assertion[] }>();
  await readLines(path, (line) => {
    const entry = Entry.safeParse(parseLine(line)).data;
    if (entry?.is === "runner") findings.runners.add(entry.name);
    else if (entry?.is === "test") findings.test(entry);
    else if (entry?.is === "load-error") findings.loadError(entry.file, entry.message);
    else if (entry) {
      const group = groups.get(entry.serial);
      if (group) group.assertions.push(entry);
      else groups.set(entry.serial, { title: entry.group, assertions: [entry] });
    }
  });
  for (const { title, assertions } of groups.values()) {
    for (const finding of numbered(title, assertions)) findings.test(finding);
  }
}
