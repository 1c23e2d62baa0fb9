import type * as acp from "@agentclientprotocol/sdk";
import { MAIN_THREAD } from "../../schema/events/conversation.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import { endingInChat } from "../chat/next.ts";
import type { SlashCommand } from "../chat/session.ts";
import { plain } from "../text/plain.ts";
import type { TranscriptEntry } from "../view/transcript.ts";
import type { View } from "../view/view.ts";
import { Calls } from "./calls.ts";
import { proseOf } from "./prose.ts";

const STEP_STATUSES = {
  todo: "pending",
  doing: "in_progress",
  done: "completed",
  blocked: "pending",
} as const;

/** Puts what happens in a chat into the protocol's updates. */
export class UpdateSender {
  readonly calls = new Calls();
  /** What the editor has been sent of the reply that is coming. */
  #streamed = "";
  /** The newest update of each kind that replaces a whole list. An editor begins with no plan. */
  readonly #lists = new Map([["plan", JSON.stringify({ sessionUpdate: "plan", entries: [] })]]);
  /** An editor joins neighbouring chunks of one kind into one message. */
  #lastKind = "";

  constructor(private readonly notify: (update: acp.SessionUpdate) => void) {}

  send(update: acp.SessionUpdate): void {
    if (/_chunk$|^tool_call$/.test(update.sessionUpdate)) this.#lastKind = update.sessionUpdate;
    this.notify(update);
  }

  /** Begins a paragraph of Markdown. */
  say(text: string, kind: "agent_message_chunk" | "user_message_chunk" = "agent_message_chunk"): void {
    this.#chunk(this.#lastKind === kind ? `\n\n${text}` : text, kind);
  }

  stream(text: string): void {
    if (this.#streamed === "") this.say(text);
    else this.#chunk(text, "agent_message_chunk");
    this.#streamed += text;
  }

  /** What comes next answers a new prompt. */
  beginAnswer(): void {
    this.#lastKind = "";
  }

  event(event: RunEvent, { run, transcript }: View, past: boolean): void {
    const entry = transcript.findLast((entry) =>
      event.type === "tool.finished"
        ? entry.kind === "call" && entry.call === event.call && entry.thread === event.thread
        : entry.seq === event.seq,
    );
    const isMain = "thread" in event && event.thread === MAIN_THREAD;
    if (event.type === "run.ended" || event.type === "run.resumed")
      for (const update of this.calls.abandon(run)) this.send(update);
    if (event.type === "reply.received" && isMain) this.#finishReply(event.text, run);
    else if (entry) this.#entry(entry, run, past);
    if (isMain && /^(reply|request)\./.test(event.type)) this.#streamed = "";
    this.plan(run);
  }

  plan({ plan }: RunState): void {
    const entries = plan.map(({ text, status, question }) => ({
      content: plain(question ? `${text} (${question})` : text),
      status: STEP_STATUSES[status],
      priority: "medium" as const,
    }));
    this.#replace({ sessionUpdate: "plan", entries });
  }

  offer(commands: readonly SlashCommand[]): void {
    const availableCommands = commands.map(({ name, description, hint }) => ({
      name,
      description: plain(description),
      input: hint ? { hint: plain(hint) } : undefined,
    }));
    this.#replace({ sessionUpdate: "available_commands_update", availableCommands });
  }

  #replace(update: acp.SessionUpdate): void {
    const json = JSON.stringify(update);
    if (this.#lists.get(update.sessionUpdate) !== json) this.send(update);
    this.#lists.set(update.sessionUpdate, json);
  }

  #entry(entry: TranscriptEntry, run: RunState, past: boolean): void {
    if (entry.kind === "call") this.send(this.calls.update(entry, run, past));
    // The editor shows what is typed in it, and has its own places for the plan and for answers.
    else if (entry.kind === "user" && past) this.say(entry.text, "user_message_chunk");
    else if (entry.kind === "notice" && /^(plan|approval)\./.test(entry.about)) return;
    else if ("lines" in entry) {
      const lines = entry.kind === "ending" ? endingInChat(run) : entry.lines;
      const isPromptsError = !run.goal && run.ending?.outcome === "failed" && !past;
      if (lines.length > 0 && !isPromptsError) this.say(proseOf(lines));
    }
  }

  /** The stream may have begun before we listened, or have held back its end. */
  #finishReply(text: string, run: RunState): void {
    if (!text.startsWith(this.#streamed)) this.#streamed = "";
    const rest = text.slice(this.#streamed.length);
    if (rest.trim() !== "") this.stream(rest);
    const { model, spent } = run;
    // Another agent program does not say how large its window is.
    if (!model?.window) return;
    this.send({
      sessionUpdate: "usage_update",
      used: Math.round(threadOf(run).tokens),
      size: model.window,
      cost: spent.cost === null ? undefined : { amount: spent.cost, currency: "USD" },
    });
  }

  #chunk(text: string, sessionUpdate: "agent_message_chunk" | "user_message_chunk"): void {
    this.send({ sessionUpdate, content: { type: "text", text: plain(text) } });
  }
}
