import type * as acp from "@agentclientprotocol/sdk";
import type { Question } from "../../schema/fold/approvals.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Chat } from "../chat/chat.ts";
import type { UpdateSender } from "./updates.ts";

const CHOICES = [
  { kind: "allow_once", name: "Allow", answer: "approved", scope: "once" },
  { kind: "allow_always", name: "Allow for this run", answer: "approved", scope: "run" },
  { kind: "reject_once", name: "Deny", answer: "denied", scope: "once" },
  { kind: "reject_always", name: "Deny for this run", answer: "denied", scope: "run" },
] as const;

/** Puts a run's questions to the editor, and withdraws those that lapse or are answered elsewhere. */
export class Permissions {
  readonly #asked = new Map<string, AbortController>();

  constructor(
    private readonly editor: acp.AgentContext,
    private readonly chat: Chat,
    private readonly updates: UpdateSender,
  ) {}

  follow(run: RunState): void {
    const waiting = run.questions.filter(({ status }) => status === "waiting");
    for (const [id, asking] of this.#asked) {
      if (waiting.some((question) => question.id === id)) continue;
      this.#asked.delete(id);
      asking.abort();
    }
    for (const question of waiting) if (!this.#asked.has(question.id)) void this.#ask(question, run);
  }

  async #ask(question: Question, run: RunState): Promise<void> {
    const { editor, chat, updates } = this;
    const asking = new AbortController();
    this.#asked.set(question.id, asking);
    const { toolCall, standsAlone } = updates.calls.asked(question, run);
    updates.send({ sessionUpdate: "tool_call", ...toolCall });
    const options = CHOICES.map(({ kind, name }) => ({ optionId: kind, kind, name }));
    const params: acp.RequestPermissionRequest = { sessionId: chat.conversation.id, toolCall, options };
    const withdrawable = { cancellationSignal: asking.signal, stopWaitingOnCancel: true };
    const request = editor.request("session/request_permission", params, withdrawable);
    const outcome = (await request.catch(() => undefined))?.outcome;

    const choice = CHOICES.find(({ kind }) => outcome?.outcome === "selected" && outcome.optionId === kind);
    if (standsAlone) {
      const status = choice?.answer === "approved" ? "completed" : "failed";
      updates.send({ sessionUpdate: "tool_call_update", toolCallId: toolCall.toolCallId, status });
    }
    if (asking.signal.aborted) return;
    if (choice) await chat.answer({ id: question.id, answer: choice.answer, scope: choice.scope });
    // An editor that closes gives no answer either. A goal goes on without one, and a turn cannot.
    else if (!run.goal) await chat.interrupt();
  }
}
