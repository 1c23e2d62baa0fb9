import { findConversation } from "../../../client/index.ts";
import type { RunEvent } from "../../../schema/events/event.ts";
import { finalReply, threadOf } from "../../../schema/fold/threads.ts";
import type { Request } from "../../../schema/request.ts";
import { UsageError } from "../../../util/errors.ts";
import { readFlags } from "../../flags/read.ts";
import { line, warningLine } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { inForeground } from "../foreground.ts";
import { print } from "../print.ts";

export async function exec({
  here,
  args,
  flags,
}: Invocation<{ continue?: boolean; run?: string }>): Promise<number> {
  const terms = { ...readFlags(flags), say: await expanded(here, args.join(" ").trim()) };
  if (terms.say === "") throw new UsageError('Say what to do: untildone exec "explain this project"');
  const earlier = flags.continue || flags.run ? findConversation(here, flags.run) : undefined;
  const request: Request = earlier
    ? { kind: "resume", ...terms }
    : { kind: "conversation", workspace: here, ...terms };

  // Standard output holds the reply alone, so that it can be piped.
  const showing = { json: flags.json, stream: process.stderr, omit: goesWithoutSaying };
  const { state, code } = await inForeground(request, showing, earlier);
  if (code === 0 && !flags.json) print([line(finalReply(threadOf(state)) ?? "")]);
  return code;
}

/** A task may call one of the user's Markdown commands. */
async function expanded(here: string, task: string): Promise<string> {
  if (!task.startsWith("/")) return task;
  const { expandCommand } = await import("../../../client/project/commands.ts");
  return expandCommand(here, task, (message) => print([warningLine(message)], process.stderr));
}

function goesWithoutSaying(event: RunEvent): boolean {
  if (event.type === "reply.received") return event.calls.length === 0;
  return event.type === "message.added" || (event.type === "run.ended" && event.outcome === "replied");
}
