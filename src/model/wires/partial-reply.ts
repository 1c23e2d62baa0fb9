import type { Reasoning, ToolCall, Usage } from "../../schema/events/conversation.ts";
import type { Endpoint } from "../endpoint.ts";
import { ModelFailure, type ModelRequest, type Reply } from "../model.ts";
import { authorOf } from "./history.ts";

/** Several times the longest reply that any provider allows. Past it, a reply counts as cut off. */
const MAX_REPLY_CHARACTERS = 2_000_000;
const MAX_CALLS = 200;

/** A reply as its stream builds it up. */
export class PartialReply {
  text = "";
  readonly calls: ToolCall[] = [];
  /** Unset until the provider says why the reply ended. */
  end: "whole" | "cut off" | undefined;
  cost: number | undefined;
  #usage: Usage | undefined;
  #characters = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly request: ModelRequest,
  ) {}

  get isTooLong(): boolean {
    return this.#characters > MAX_REPLY_CHARACTERS || this.calls.length > MAX_CALLS;
  }

  /** How many parts, the text and each call, have begun. It places a piece of reasoning among them. */
  get parts(): number {
    return (this.text.trim() ? 1 : 0) + this.calls.length;
  }

  /** Counts a piece of the reply towards its limit, and gives it back. */
  counted(piece = ""): string {
    this.#characters += piece.length;
    return piece;
  }

  say(piece: string | undefined): void {
    if (!piece) return;
    this.text += this.counted(piece);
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
    if (!this.end && !this.isTooLong) throw this.brokenOff("the stream ended with no finish reason");
    return {
      text: this.text,
      calls: this.calls,
      reasoning: data === undefined ? undefined : { by: authorOf(this.endpoint), data },
      cutOff: this.end === "cut off" || this.isTooLong,
      usage: this.#usage,
      cost: this.cost,
    };
  }

  brokenOff(why: string): ModelFailure {
    return new ModelFailure(`${this.endpoint.name} broke off its reply: ${why}.`, {
      kind: "outage",
      billed: true,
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
