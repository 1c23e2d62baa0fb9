import type { Message, ToolCall, Usage } from "../events/conversation.ts";

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolSpec[];
  headers: Record<string, string>;
  signal: AbortSignal;
  onText(text: string): void;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  cutOff: boolean;
  /** Undefined when the provider did not count. */
  usage: Usage | undefined;
}

export interface Model {
  readonly name: string;
  /** The context window, in tokens. */
  readonly window: number;
  /** Makes one attempt. Rejects with a `ModelFailure`, or with the signal's reason. */
  complete(request: ModelRequest): Promise<Reply>;
}

export type Failure =
  /** Waiting may mend it. `billed` if the provider had begun to answer. */
  | { kind: "transient"; retryAfterSeconds?: number; billed?: boolean }
  /** The server could not be reached at all. */
  | { kind: "unreachable" }
  /** The prompt is too long. Some providers say what would fit. */
  | { kind: "overflow"; window?: number }
  | { kind: "fatal" };

export class ModelFailure extends Error {
  constructor(
    message: string,
    readonly failure: Failure,
  ) {
    super(message);
  }
}
