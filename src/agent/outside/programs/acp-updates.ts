import { setImmediate } from "node:timers/promises";
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { TranscriptWriter } from "../transcript-writer.ts";

/** Follows the updates of one prompt. A call is told in parts, and is recorded once it is known to run. */
export class Updates {
  readonly #calls = new Map<string, ToolCallUpdate>();
  /** Undefined while the agent replays a session that it is loading. */
  #said: string | undefined;

  constructor(private readonly transcript: TranscriptWriter) {}

  begin(): void {
    this.#said = "";
  }

  take(update: SessionUpdate): void {
    if (this.#said === undefined) return;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type !== "text") return;
        this.#said += update.content.text;
        this.transcript.stream(update.content.text);
        break;
      case "tool_call":
      case "tool_call_update":
        this.#follow(update);
        break;
      case "usage_update":
        if (update.cost?.currency === "USD") this.transcript.total({ cost: update.cost.amount });
    }
  }

  commandOf({ toolCallId, rawInput }: ToolCallUpdate): string | undefined {
    const { command } = Object(rawInput ?? this.#calls.get(toolCallId)?.rawInput);
    return typeof command === "string" ? command : undefined;
  }

  /** The last reply. The response to the prompt can overtake the handling of the updates before it. */
  async end(): Promise<string> {
    await setImmediate();
    return this.#said?.trim() ?? "";
  }

  #follow(update: ToolCallUpdate): void {
    const id = update.toolCallId;
    const news = Object.fromEntries(Object.entries(update).filter(([, value]) => value != null));
    const call: ToolCallUpdate = { ...this.#calls.get(id), ...news, toolCallId: id };
    this.#calls.set(id, call);
    if ((call.status ?? "pending") === "pending") return;
    if (!this.transcript.isOpen(id)) {
      const summary = call.title ?? undefined;
      const input = call.rawInput ?? { title: summary, content: call.content };
      this.transcript.step(this.#said ?? "", [
        { id, name: call.name ?? call.kind ?? "tool", input, summary },
      ]);
      this.#said = "";
    }
    if (call.status === "in_progress") return;
    this.#calls.delete(id);
    this.transcript.result(id, call.status === "completed", resultOf(call));
  }
}

function resultOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((part) => {
    if (part.type === "diff") return `Changed ${part.path}.`;
    return part.type === "content" && part.content.type === "text" ? part.content.text : [];
  });
  if (texts.length > 0 || rawOutput === undefined) return texts.join("\n");
  return typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
}
