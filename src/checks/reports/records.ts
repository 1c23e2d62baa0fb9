import * as z from "zod";
import { type Assertion, numbered } from "./assertions.ts";
import type { ReportBuilder } from "./builder.ts";
import { filesLeft, parseLine, readLines } from "./lines.ts";
import type { Reader, WatchedCheck } from "./reader.ts";

const text = z.string().optional();
const status = z.enum(["passed", "failed", "skipped"]);
const where = { file: text, variant: text };
const outcome = { ...where, status, message: text, place: text };

const ProbeRecord = z.discriminatedUnion("is", [
  z.object({ is: z.literal("runner"), name: z.string() }),
  z.object({ is: z.literal("test"), title: z.string(), ...outcome }),
  // Some runners give their results only at the end. These say how far a run got, and have no title for a file.
  z.object({ is: z.literal("begin"), title: text, ...where, serial: z.number().optional() }),
  z.object({ is: z.literal("end"), title: text, ...outcome, status: status.optional() }),
  z.object({ is: z.literal("load-error"), file: z.string(), message: z.string() }),
  z.object({
    is: z.literal("assertion"),
    group: z.string(),
    serial: z.number(),
    stray: z.boolean().optional(),
    ...outcome,
  }),
]);

type ProbeRecord = z.infer<typeof ProbeRecord>;
type Progress = Extract<ProbeRecord, { is: "begin" | "end" }>;

/** What our probes write from inside the runners under Node. */
export function records({ results }: WatchedCheck): Reader {
  return {
    async read(report) {
      const progress = new ProgressLog();
      for (const path of await filesLeft(results, ".records")) await readRecords(path, report, progress);
      if (report.stage !== "exited") progress.addTo(report);
    },
  };
}

async function readRecords(path: string, report: ReportBuilder, progress: ProgressLog): Promise<void> {
  const groups = new Map<number, { title: string; assertions: Assertion[] }>();
  const isCutShort = report.stage !== "exited";
  let open: Extract<ProbeRecord, { is: "begin" }> | undefined;
  await readLines(path, (line) => {
    const record = ProbeRecord.safeParse(parseLine(line)).data;
    if (record?.is === "runner") report.runners.add(record.name);
    else if (record?.is === "load-error") report.loadError(record.file, record.message);
    else if (record?.is === "assertion") {
      const group = groups.get(record.serial);
      if (group) group.assertions.push(record);
      else groups.set(record.serial, { title: record.group, assertions: [record] });
    } else if (record?.is === "test") {
      report.test(record);
      if (isCutShort) progress.reported(record);
    } else if (record?.is === "begin" && record.serial !== undefined) open = record;
    else if (record && isCutShort) {
      open = undefined;
      progress.take(record);
    }
  });

  // A group of assertions that never ends is charged to its last one, as a crash is.
  const hanging = isCutShort ? open : undefined;
  if (hanging?.serial !== undefined && !groups.has(hanging.serial))
    groups.set(hanging.serial, {
      title: hanging.title ?? "",
      assertions: [{ ...hanging, status: "failed" }],
    });
  for (const [serial, { title, assertions }] of groups) {
    const tests = numbered(title, assertions);
    const last = serial === hanging?.serial ? tests.pop() : undefined;
    for (const test of tests) report.test(test);
    if (last) report.unfinished(last);
  }
}

/** How far the tests got whose runner has not reported them. Its workers write to files of their own. */
class ProgressLog {
  readonly #latest = new Map<string, Progress>();
  readonly #reported = new Set<string>();

  take(record: Progress): void {
    if (record.title !== undefined) this.#latest.delete(keyOf({ ...record, title: undefined }));
    this.#latest.set(keyOf(record), record);
  }

  reported(test: Pick<Progress, "title" | "file" | "variant">): void {
    this.#reported.add(keyOf(test)).add(keyOf({ ...test, title: undefined }));
  }

  addTo(report: ReportBuilder): void {
    for (const [key, record] of this.#latest) {
      const { title, file } = record;
      if (this.#reported.has(key)) continue;
      if (record.is === "end") {
        if (title !== undefined && record.status) report.test({ ...record, title, status: record.status });
      } else if (title !== undefined) report.unfinished({ ...record, title });
      else if (file) report.unfinishedFile(file);
    }
  }
}

function keyOf({ variant, file, title }: Pick<Progress, "title" | "file" | "variant">): string {
  return JSON.stringify([variant, file, title]);
}
