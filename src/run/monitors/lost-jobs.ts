import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { Journal } from "../../store/journal.ts";
import type { RunFolder } from "../../store/run-folder.ts";
import { unlessMissing } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";

/** Keeps a file for each job while it runs. One that a later process finds was cut short. */
export function noteJob(folder: RunFolder, id: string, line: string | undefined): void {
  const jobs = folder.file("jobs");
  mkdirSync(jobs, { recursive: true });
  if (line === undefined) rmSync(join(jobs, id), { force: true });
  else writeFileSync(join(jobs, id), oneLine(line));
}

/** Tells the model which of its jobs ended with the process before this one. */
export function reportLostJobs(journal: Journal): void {
  const jobs = journal.folder.file("jobs");
  const lost = (unlessMissing(() => readdirSync(jobs)) ?? []).map(
    (id) => `- job ${id} (output:${id}): ${readFileSync(join(jobs, id), "utf8")}`,
  );
  if (lost.length === 0) return;
  const text = `The run was restarted, and these background jobs are gone. Start again any that you need.\n${lost.join("\n")}`;
  journal.record({ type: "message.added", thread: MAIN_THREAD, from: "untildone", text });
  rmSync(jobs, { recursive: true });
}
