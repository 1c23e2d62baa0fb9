import type { Reasoning, ToolCall, Usage } from "../../schema/events/conversation.ts";
import { bytesFor } from "../../schema/events/tokens.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Receiver } from "../http/exchange.ts";
import { ModelFailure, type ModelRequest, type Reply } from "../model.ts";
import { authorOf, isJsonObject } from "./history.ts";
import { RepetitionWatch } from "./repetition.ts";

/** Several times the longest reply that any provider allows. Past it, a reply counts as cut off. */
const MAX_REPLY_CHARACTERS = 2_000_000;
const MAX_CALLS = 200;
const MAX_REPLY_MS = 60 * 60_000;

/** A reply as its stream builds it up. */
export class PartialReply {
  text = "";
  readonly calls: ToolCall[] = [];
  /** Unset until the provider says why the reply ended. */
  end: "whole" | "cut off" | undefined;
  cost: number | undefined;
  #usage: Usage | undefined;
  #characters = 0;
  #began: number | undefined;
  // A file that is being written may rightly repeat itself for longer than a thought may.
  readonly #watches = {
    reasoning: new RepetitionWatch({ shortest: 8000, ignoresNumbers: true }),
    text: new RepetitionWatch({ shortest: 16_000 }),
    arguments: new RepetitionWatch({ shortest: 64_000 }),
  };

  constructor(
    private readonly endpoint: Endpoint,
    private readonly request: ModelRequest,
  ) {}

  /** It has grown too large, gone on for too long, or fallen into a loop. */
  get isRunaway(): boolean {
    if (this.#characters > MAX_REPLY_CHARACTERS || this.calls.length > MAX_CALLS) return true;
    if (this.end) return false;
    const isOverdue = this.#began !== undefined && Date.now() - this.#began > MAX_REPLY_MS;
    return isOverdue || Object.values(this.#watches).some(({ isLooping }) => isLooping);
  }

  /** How many parts, the text and each call, have begun. It places a piece of reasoning among them. */
  get parts(): number {
    return (this.text.trim() ? 1 : 0) + this.calls.length;
  }

  /** Counts a piece of the reply towards its limits, and gives it back. */
  counted(kind: "reasoning" | "text" | "arguments", piece = ""): string {
    this.#began ??= Date.now();
    this.#characters += piece.length;
    if (piece) this.#watches[kind].add(piece);
    return piece;
  }

  /** For a server that closes its stream properly, and gives no reason. Half a call, or nothing, is still no reply. */
  endIfWhole(): void {
    const isWhole = this.calls.every((call) => call.name && isJsonObject(call.arguments));
    if (isWhole && this.parts > 0) this.end ??= "whole";
  }

  /** What the exchange needs, given the wire's way of taking an event. */
  receiver(take: Receiver["take"], takeEndMark?: () => void): Receiver {
    return { take, takeEndMark, hasEnded: () => this.end !== undefined, isRunaway: () => this.isRunaway };
  }

  say(piece: string | undefined): void {
    if (!piece) return;
    this.text += this.counted("text", piece);
    this.request.onText(piece);
  }

  /** `input` counts the whole prompt, and `output` the reasoning too. */
  count({ input, output = 0, cached = 0, cache_write = 0, reasoning = 0 }: Partial<Usage>): void {
    // Some servers send zeros for what they did not count.
    if (!input) return;
    const whole = Math.max(input, cached + cache_write);
    this.#usage = { input: whole, output, cached, cache_write, reasoning, estimated: false };
  }

  finish(data: Reasoning["data"] | undefined): Reply {
    const { isRunaway } = this;
    if (!this.end && !isRunaway) throw this.brokenOff("the stream ended with no finish reason");
    // We hung up before the provider could count what it had written.
    const usage =
      !this.end && this.#usage
        ? { ...this.#usage, output: Math.ceil(this.#characters / bytesFor(1)), estimated: true }
        : this.#usage;
    return {
      text: this.text,
      calls: this.calls,
      reasoning: data === undefined ? undefined : { by: authorOf(this.endpoint), data },
      cutOff: this.end === "cut off" || isRunaway,
      usage,
      cost: this.cost,
    };
  }

  brokenOff(why: string): ModelFailure {
    return new ModelFailure(`${this.endpoint.name} broke off its reply: ${why}.`, {
      kind: "outage",
      billed: true,
      suspect: { named: [] },
    });
  }

  /** The model declined, or a filter stopped it. Nothing of such a reply may be acted on. */
  declined(why: string): ModelFailure {
    return new ModelFailure(`${this.endpoint.name} declined to reply: ${why.replace(/\.$/, "")}.`, {
      kind: "refused",
      billed: true,
      suspect: { named: [], isAboutReply: true },
    });
  }
}

/** A piece of reasoning, and how many parts of the reply came before it. */
export interface Placed<Item> {
  at: number;
  item: Item;
}

/** The parts of a reply with its reasoning back where it stood. Providers refuse any other order. */
export function weave<Item>(parts: readonly Item[], pieces: readonly Placed<Item>[]): Item[] {
  const at = (place: number): Item[] =>
    pieces.filter((piece) => Math.min(piece.at, parts.length) === place).map(({ item }) => item);
  return [...parts.flatMap((part, place) => [...at(place), part]), ...at(parts.length)];
}
