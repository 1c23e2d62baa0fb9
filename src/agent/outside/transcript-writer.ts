import { excerpt } from "../../process/excerpt.ts";
import { beyond, type Charge, NO_CHARGE, sumOf } from "../../schema/events/charge.ts";
import { MAIN_THREAD, type ToolCall } from "../../schema/events/conversation.ts";
import type { Recorder } from "../../schema/fold/state.ts";
import type { Outputs } from "../../store/outputs.ts";
import { type Warn, warnOnce } from "../../store/warn.ts";
import { oneLine } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";

/** A call of one of the agent's own tools. */
export interface AgentCall {
  /** The agent's, which may repeat from one process to the next. */
  id: string;
  name: string;
  input: unknown;
  summary?: string;
}

export interface Sinks {
  recorder: Recorder;
  outputs?: Pick<Outputs, "keep">;
  /** For a reviewer, whose session is used once. By default the agent is the worker. */
  thread?: string;
  onText(text: string): void;
  /** Called when the newest step's calls all have their results. */
  onStep(): void;
}

/** No model reads these from us, so the journal takes only what a person would. */
const RESULT_BYTES = 2000;
const INPUT_BYTES = 16_000;
const TELLING_FIELDS = ["command", "pattern", "query", "url", "file_path", "path", "description"];
/** Each of an agent's processes would repeat them. */
const warnings = new WeakMap<Recorder, Warn>();

/** Writes what one process of an agent does into the journal, in the events of our own loop. */
export class TranscriptWriter {
  readonly #open = new Map<string, { call: string; name: string; output: string }>();
  #newest: string[] = [];
  #session: string | undefined;
  #unrecorded = NO_CHARGE;

  /** What this process's replies have been charged with. */
  #recorded = NO_CHARGE;
  readonly #thread: string;

  constructor(private readonly sinks: Sinks) {
    this.#thread = sinks.thread ?? MAIN_THREAD;
  }

  /** It goes on the record with the first reply: before that, the agent may not have stored it. */
  session(id: string): void {
    if (this.#thread === MAIN_THREAD) this.#session = id;
  }

  /** Text for live surfaces, as it comes. */
  stream(text: string): void {
    this.sinks.onText(text);
  }

  warn(message: string): void {
    const { recorder } = this.sinks;
    const warn = warnings.get(recorder) ?? warnOnce(recorder);
    warnings.set(recorder, warn);
    warn(message);
  }

  charge(charge: Partial<Charge>): void {
    this.#unrecorded = sumOf(this.#unrecorded, { ...NO_CHARGE, ...charge });
  }

  /** What the whole session has used so far. Whatever of it has not been charged yet, is. */
  total(total: Partial<Charge>): void {
    const charged =
      this.#thread === MAIN_THREAD ? this.sinks.recorder.state.session?.charged : this.#recorded;
    const known = sumOf(charged ?? NO_CHARGE, this.#unrecorded);
    const more = beyond({ ...NO_CHARGE, ...total }, known);
    this.charge({ usage: more.usage, cost: typeof total.cost === "number" ? more.cost : null });
  }

  step(text: string, agentCalls: readonly AgentCall[]): void {
    const { recorder } = this.sinks;
    const calls = agentCalls.map(({ name, input }, index) => ({
      id: `call_${recorder.state.seq}_${index}`,
      name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "tool",
      arguments: excerpt(maskSecrets(JSON.stringify(input ?? {})), INPUT_BYTES),
    }));
    this.reply(text, calls);
    this.#newest = agentCalls.map(({ id }) => id);
    for (const [index, agentCall] of agentCalls.entries()) {
      const { id: call, name } = calls[index] as ToolCall;
      const identity = { call, name, output: String(recorder.state.seq + 1) };
      const summary = oneLine(maskSecrets(agentCall.summary ?? summaryOf(agentCall.input)), 200);
      recorder.record({ type: "tool.started", thread: this.#thread, ...identity, summary });
      this.#open.set(agentCall.id, identity);
    }
  }

  isOpen(id: string): boolean {
    return this.#open.has(id);
  }

  result(id: string, ok: boolean, whole: string, effect?: { creates: true }): void {
    this.#finish(id, ok, whole, effect);
    // An older call may be a server that the agent keeps running, so it is not waited for.
    if (!this.#newest.some((id) => this.#open.has(id))) this.sinks.onStep();
  }

  reply(text: string, calls: ToolCall[]): void {
    const { recorder } = this.sinks;
    if (this.#session !== undefined && this.#session !== recorder.state.session?.id)
      recorder.record({ type: "session.opened", id: this.#session });
    recorder.record({
      type: "reply.received",
      thread: this.#thread,
      text,
      calls,
      cut_off: false,
      ...this.#take(),
    });
  }

  /** For when its process is gone, and no more results can come. */
  settle(): void {
    for (const id of this.#open.keys())
      this.#finish(id, false, "The call was interrupted. It may have done part of its work.");
  }

  close(): void {
    this.sinks.recorder.record({ type: "agent.stopped", thread: this.sinks.thread, ...this.#take() });
  }

  #finish(id: string, ok: boolean, whole: string, effect?: { creates: true }): void {
    const identity = this.#open.get(id);
    if (!identity) return;
    this.#open.delete(id);
    const masked = maskSecrets(whole);
    const text = excerpt(masked, RESULT_BYTES);
    if (text !== masked) this.sinks.outputs?.keep(identity.output, masked);
    this.sinks.recorder.record({
      type: "tool.finished",
      thread: this.#thread,
      ...identity,
      ok,
      text,
      ...effect,
    });
  }

  #take(): Charge {
    const charge = this.#unrecorded;
    this.#unrecorded = NO_CHARGE;
    this.#recorded = sumOf(this.#recorded, charge);
    return charge;
  }
}

function summaryOf(input: unknown): string {
  const fields: Record<string, unknown> = Object(input);
  return (
    TELLING_FIELDS.map((name) => fields[name]).find((value) => typeof value === "string") ??
    JSON.stringify(input ?? {})
  );
}
