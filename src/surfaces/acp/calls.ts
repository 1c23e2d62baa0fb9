import { resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import { fileText } from "../../client/project/file-text.ts";
import type { Question } from "../../schema/fold/approvals.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import { questionLines } from "../text/permission.ts";
import { plain } from "../text/plain.ts";
import { type Edit, editIn } from "../view/edit.ts";
import type { CallEntry } from "../view/transcript.ts";
import { fenced, proseOf } from "./prose.ts";

const KINDS = new Map<string, acp.ToolKind>([
  ["read_file", "read"],
  ["glob", "search"],
  ["grep", "search"],
  ["edit", "edit"],
  ["write", "edit"],
  ["bash", "execute"],
  ["update_plan", "think"],
]);

const STATUSES = {
  running: "in_progress",
  ok: "completed",
  failed: "failed",
  interrupted: "failed",
} as const;

/** The tool calls that an editor has been told of. Each gets an id of ours, since some models repeat theirs. */
export class Calls {
  /** The ids of those that are not over, by run, thread and the model's id. */
  readonly #open = new Map<string, string>();
  /** By the same keys, what those calls change, as it was seen before they did. */
  readonly #edits = new Map<string, Edit | undefined>();
  #count = 0;

  /** Tells of a call that has started or finished. */
  update(entry: CallEntry, run: RunState, past: boolean): acp.SessionUpdate {
    const { thread, call, name, summary, status, result } = entry;
    const key = [run.id, thread, call].join();
    const known = this.#open.get(key);
    const toolCallId = known ?? this.#newId(run, key);
    // A goal works in another process, which has written the file by now.
    if (entry.edit && status === "running" && !past && !run.goal)
      this.#edits.set(key, withReplaced(entry.edit, run.workspace));
    const edit = entry.edit && (this.#edits.get(key) ?? ifWhole(entry));
    if (status !== "running") this.#forget(key);
    const path = entry.edit?.path ?? (name === "read_file" && !summary.startsWith("output:") ? summary : "");
    const told: acp.ToolCall = {
      toolCallId,
      title: plain(`${name} ${summary}`.trim()),
      kind: KINDS.get(name) ?? "other",
      status: STATUSES[status],
      content: edit ? [diffOf(edit, run)] : result ? [textOf(fenced(plain(result)))] : [],
      locations: path ? [{ path: resolve(run.workspace, path) }] : [],
    };
    return known ? { sessionUpdate: "tool_call_update", ...told } : { sessionUpdate: "tool_call", ...told };
  }

  /** The call that a question holds up. One that is about no call, such as drafted checks, stands alone. */
  asked(question: Question, run: RunState): { toolCall: acp.ToolCall; standsAlone: boolean } {
    const { thread, call: id } = question.about ?? {};
    const call = threadOf(run, thread).open.find((open) => open.id === id);
    const asked = editIn(call);
    const edit = asked && withReplaced(asked, run.workspace);
    const [title, ...detail] = questionLines(question);
    const key = call && [run.id, thread, call.id].join();
    if (key) this.#edits.set(key, edit);
    const toolCall: acp.ToolCall = {
      toolCallId: (key && this.#open.get(key)) ?? this.#newId(run, key),
      title: title?.text ?? "",
      kind: KINDS.get(call?.name ?? "") ?? "other",
      status: "pending",
      // For a client that answers by rule.
      ...(call?.name === "bash" && { rawInput: { command: question.detail } }),
      content: edit ? [diffOf(edit, run)] : detail.length > 0 ? [textOf(proseOf(detail))] : [],
    };
    return { toolCall, standsAlone: !call };
  }

  /** Ends the calls that a run's process left open, which an editor would show as busy for ever. */
  abandon({ id }: RunState): acp.SessionUpdate[] {
    const left = [...this.#open].filter(([key]) => key.startsWith(id));
    for (const [key] of left) this.#forget(key);
    return left.map(([, toolCallId]) => ({
      sessionUpdate: "tool_call_update",
      toolCallId,
      status: "failed",
    }));
  }

  #forget(key: string): void {
    this.#open.delete(key);
    this.#edits.delete(key);
  }

  #newId({ id, seq }: RunState, key: string | undefined): string {
    const made = `${id}-${seq}-${++this.#count}`;
    if (key) this.#open.set(key, made);
    return made;
  }
}

/** A call's edit, unless it replaced a text that we have not seen: an editor would show that as a new file. */
function ifWhole({ edit, creates }: CallEntry): Edit | undefined {
  return edit?.before !== null || creates ? edit : undefined;
}

function diffOf({ path, before, after }: Edit, { workspace }: RunState): acp.ToolCallContent {
  return { type: "diff", path: resolve(workspace, path), oldText: before, newText: after };
}

function textOf(text: string): acp.ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

/** An edit that has yet to be made, with the text that it replaces, which a `write` does not say. */
function withReplaced(edit: Edit, workspace: string): Edit | undefined {
  const before = edit.before ?? fileText(workspace, edit.path);
  return before === undefined ? undefined : { ...edit, before };
}
