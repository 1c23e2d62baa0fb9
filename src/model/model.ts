import type { Message, Reasoning, StoredImage, ToolCall, Usage } from "../schema/events/conversation.ts";
import type { OptionalPart } from "../schema/events/retry.ts";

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
  /** The run and what the request is for, so that a gateway can attribute cost. */
  run: string;
  phase: string;
  attempt?: number;
  /** Unless given, the reply may be as long as the provider allows. */
  maxTokens?: number;
  without?: readonly OptionalPart[];
  /** Its bytes in base64. Undefined if it is no longer stored. */
  loadImage?(image: StoredImage): string | undefined;
  signal: AbortSignal;
  onText(text: string): void;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  reasoning?: Reasoning;
  /** The reply hit a limit on its length, so its last call may be half written. */
  cutOff: boolean;
  /** Undefined when the provider did not count. */
  usage?: Usage;
  /** In dollars, when the provider says what it charged. */
  cost?: number;
}

export interface Model {
  /** As the user typed it. */
  readonly name: string;
  /** The context window in tokens, and who says so. */
  readonly window: { tokens: number; source: "settings" | "price list" | "assumed" };
  /** Undefined when nobody knows it. */
  readonly price: Price | undefined;
  /** For a hosted model whose price is assumed or unknown: that, and how to set the real one. */
  readonly priceNote?: string;
  /** The optional fields that every request to it has. */
  readonly optionalFields: readonly OptionalPart[];
  /** Whether its server may drop old messages without saying so. */
  readonly mayTruncate: boolean;
  /** Makes one attempt. Rejects with a `ModelFailure`, or with the signal's reason. */
  complete(request: ModelRequest): Promise<Reply>;
  /** Takes over during a long outage. */
  readonly fallback?: Model;
  /** Takes over while the run makes no progress. */
  readonly escalation?: Model;
}

export interface Price {
  source: "settings" | "price list" | "provider" | "assumed";
  /** In dollars. Null when only the provider's reply can tell. */
  of(usage: Usage): number | null;
  /** Of a provider whose replies say what they cost: the price of one that does not. */
  unreported?: Price;
}

export type Failure =
  /** Waiting may fix it. `billed` if the provider had begun to answer, and `limitsTokens` for a limit on their rate. */
  | { kind: "outage"; retrySeconds?: number; billed?: boolean; suspect?: Suspicion; limitsTokens?: boolean }
  /** Nothing came back at all. */
  | { kind: "unreachable"; billed?: boolean; suspect?: Suspicion }
  /** The prompt is too long. Some providers say what would fit. */
  | { kind: "overflow"; window?: number }
  /** The provider no longer accepts the reasoning that it gave us to replay. */
  | { kind: "stale-reasoning" }
  /** The server will not take this request, or give its reply. Another request may work. */
  | { kind: "refused"; billed?: boolean; suspect: Suspicion }
  /** It seems that only a person can fix it, and the message says how. `isQuota` if a rate limit can look the same. */
  | { kind: "fatal"; isQuota?: boolean; retrySeconds?: number; suspect?: Suspicion };

/** Of a failure that the request itself may have caused. */
export interface Suspicion {
  /** The optional parts that the server's words mention. */
  named: OptionalPart[];
  /** The server took the prompt, and objected to what the model wrote. */
  isAboutReply?: boolean;
}

export class ModelFailure extends Error {
  constructor(
    message: string,
    readonly failure: Failure,
  ) {
    super(message);
  }
}
