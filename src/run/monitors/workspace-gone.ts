import { existsSync } from "node:fs";
import type { Journal } from "../../store/journal.ts";
import { Paused } from "../../util/interruptions.ts";
import { folderIsGone } from "../../workspace/moved.ts";

/** Aborts when the workspace has been moved or deleted, before a tool can make it anew by writing a file. */
export function whenWorkspaceGoes(journal: Journal): AbortSignal {
  const gone = new AbortController();
  journal.subscribe(({ type }, { id, workspace }) => {
    if ((type === "reply.received" || type === "tool.finished") && !existsSync(workspace))
      gone.abort(new Paused(folderIsGone(id, workspace)));
  });
  return gone.signal;
}
