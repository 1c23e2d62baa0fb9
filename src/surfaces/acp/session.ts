import * as acp from "@agentclientprotocol/sdk";
import type { RunState } from "../../schema/fold/state.ts";
import { MODES, type Mode } from "../../schema/settings/permission.ts";
import { Settings } from "../../schema/settings/schema.ts";
import { validate } from "../../util/validate.ts";
import { Chat } from "../chat/chat.ts";
import type { Output } from "../chat/output.ts";
import type { ChatOptions } from "../chat/session.ts";
import { plain } from "../text/plain.ts";
import { Permissions } from "./permissions.ts";
import { fenced, proseOf } from "./prose.ts";
import { UpdateSender } from "./updates.ts";

const MODE_NAMES: Record<Mode, { name: string; description: string }> = {
  "read-only": { name: "Read only", description: "Reads and searches, and changes nothing" },
  ask: { name: "Ask", description: "Asks before each edit and command" },
  "auto-edit": { name: "Auto-edit", description: "Edits files, and asks before commands" },
  auto: { name: "Auto", description: "Edits files and runs commands unasked" },
};

/** JSON-RPC leaves codes outside its own range to the application. */
const REFUSED = 1;

export function refusal(message: string): acp.RequestError {
  return new acp.RequestError(REFUSED, plain(message));
}

/** What becomes of a prompt that is being answered. */
interface Answer {
  stopReason: acp.StopReason;
  failure?: string;
}

/** One thread of an editor: a chat, whose id is that of its conversation. */
export class Session {
  readonly #chat: Chat;
  readonly #updates: UpdateSender;
  readonly #permissions: Permissions;
  #answers: Answer[] = [];
  #mode: Mode | undefined;

  constructor(editor: acp.AgentContext, options: Omit<ChatOptions, "show">) {
    this.#chat = new Chat({ ...options, without: ["clear", "quit"], show: (output) => this.#show(output) });
    // An editor that has gone needs no updates, and the connection's end closes the session.
    this.#updates = new UpdateSender((update) =>
      editor.notify("session/update", { sessionId: this.id, update }).catch(() => {}),
    );
    this.#permissions = new Permissions(editor, this.#chat, this.#updates);
  }

  get id(): string {
    return this.#chat.conversation.id;
  }

  /** Replays the conversation, and says how a goal at work stands. */
  async open(): Promise<void> {
    await this.#chat.open();
    this.#updates.offer(this.#chat.commands);
    if (this.#chat.activeGoal.isAtWork) await this.#chat.submit("/goal");
    if (this.#mode) await this.#tellMode();
  }

  /** Is answered when the work that the text began or steered is over, be that a turn or a whole goal. */
  async prompt(text: string): Promise<acp.PromptResponse> {
    const answer: Answer = { stopReason: "end_turn" };
    this.#answers.push(answer);
    this.#updates.beginAnswer();
    if (await this.#chat.submit(text)) await this.#chat.settled();
    await this.#tellMode();
    this.#answers = this.#answers.filter((other) => other !== answer);
    if (answer.failure && answer.stopReason !== "cancelled") throw refusal(answer.failure);
    return { stopReason: answer.stopReason };
  }

  async cancel(): Promise<void> {
    for (const answer of this.#answers) answer.stopReason = "cancelled";
    await this.#chat.interrupt();
  }

  async modes(): Promise<acp.SessionModeState> {
    this.#mode = (await this.#chat.settingsInForce()).mode ?? "auto";
    return { currentModeId: this.#mode, availableModes: MODES.map((id) => ({ id, ...MODE_NAMES[id] })) };
  }

  async setMode(mode: string): Promise<void> {
    await this.#chat.change(validate(Settings, { mode }));
    await this.#tellMode();
  }

  async close(): Promise<void> {
    for (const answer of this.#answers) answer.stopReason = "cancelled";
    await this.#chat.close();
  }

  #show(output: Output): void {
    const updates = this.#updates;
    const answer = this.#answers.at(-1);
    switch (output.type) {
      case "event": {
        const { event, view, past } = output;
        updates.event(event, view, past);
        if (past) return;
        this.#permissions.follow(view.run);
        if (event.type === "run.ended") this.#conclude(view.run);
        break;
      }
      case "text":
        updates.stream(output.text);
        break;
      case "lines":
        if (output.failed && answer) answer.failure = output.lines.map(({ text }) => text).join("\n");
        else updates.say(proseOf(output.lines));
        break;
      case "markdown":
        updates.say(output.text);
        break;
      case "diff":
        updates.say(fenced(output.patch, "diff"));
        break;
      case "changed":
        updates.offer(this.#chat.commands);
        this.#followGoal();
    }
  }

  /** The goal may have been found with a plan made, and a question open. */
  #followGoal(): void {
    const { goal, activeGoal } = this.#chat;
    if (!goal || !activeGoal.isAtWork) return;
    this.#updates.plan(goal);
    this.#permissions.follow(goal);
  }

  /** A goal's ending is told in words. A turn's is the answer to the prompt. */
  #conclude({ goal, ending }: RunState): void {
    for (const answer of this.#answers) {
      if (goal || answer.stopReason === "cancelled") continue;
      if (ending?.outcome === "failed") answer.failure = ending.reason;
      if (ending?.outcome === "exhausted") answer.stopReason = "max_turn_requests";
      if (ending?.outcome === "paused") answer.stopReason = "cancelled";
    }
  }

  async #tellMode(): Promise<void> {
    const before = this.#mode;
    // A settings file that has been broken meanwhile is told of by whatever needs it next.
    const { currentModeId } = (await this.modes().catch(() => undefined)) ?? {};
    if (currentModeId && currentModeId !== before)
      this.#updates.send({ sessionUpdate: "current_mode_update", currentModeId });
  }
}
