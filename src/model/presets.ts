import type { Effort, Wire } from "../schema/settings/model.ts";
import { PRESET_KEYS } from "../util/key-variables.ts";

/** How a server's requests differ from the plain form of its wire. */
export interface Dialect {
  /** Call ids that it accepts. Others are sent as a hash, which all accept. */
  callIds: RegExp;
  limitField: "max_tokens" | "max_completion_tokens";
  /** The limit on a reply, for a server that would otherwise never stop one. */
  replyTokens?: number;
  effortFields(effort: Effort): Record<string, unknown>;
  /** Whether it must be asked for usage. Those that need not be may refuse the question. */
  askForUsage: boolean;
  /** Whether it takes a key by which to route a run's requests to the same cache. */
  takesCacheKey?: boolean;
  /** On the chat wire, it caches only up to a marked message. */
  needsCacheMarks?: boolean;
  /** It refuses its own reasoning once anything before that has changed. */
  signsPrefix?: boolean;
  /** Its models take no images. */
  textOnly?: boolean;
  /** What it demands on an assistant message, and on its first call, that came without its reasoning. */
  blankReasoning?: Record<string, unknown>;
  blankSignature?: unknown;
  /** It refuses a user's message straight after another, or after a tool result. */
  rolesAlternate?: boolean;
  /** It may drop old messages that do not fit, without saying so. */
  mayTruncate?: boolean;
}

export interface Preset {
  baseUrl: string;
  keyVariable: string;
  wire?: Wire;
  /** It runs on the user's machine: no key is needed, it has no price, and it may be slow. */
  local?: boolean;
  /** Its id in the price list. */
  priceList?: string;
  /** Its replies say what they cost. */
  reportsCost?: boolean;
  /** Its own models, which keep its dialect behind a gateway. */
  family?: RegExp;
  /** It can be asked for reasoning in the same way, whichever model it serves. */
  translatesEffort?: boolean;
  dialect?: Partial<Dialect>;
}

export const PLAIN_DIALECT: Dialect = {
  callIds: /^[\w-]{1,40}$/,
  limitField: "max_tokens",
  effortFields: (effort) => ({ reasoning_effort: effort }),
  askForUsage: true,
};

/** Gateways put their own words around the name, as in `us.anthropic.claude-…`. */
export const CLAUDE = /(^|[/.:])claude-/;
/** Those from before adaptive thinking, which take a budget of tokens. The oldest cannot think at all. */
export const BUDGETED_CLAUDE = /claude-(3|(haiku|sonnet|opus)-4([-.][015])?([-@]\d{8}.*)?$)/;
export const UNTHINKING_CLAUDE = /claude-3(?![-.]7)/;

export const PRESETS: Record<keyof typeof PRESET_KEYS, Preset> = {
  openai: {
    baseUrl: "https://api.openai.com/v1",
    keyVariable: PRESET_KEYS.openai,
    wire: "responses",
    priceList: "openai",
    family: /^(gpt-(?!oss)|o\d)/,
    dialect: { limitField: "max_completion_tokens", takesCacheKey: true },
  },
  anthropic: {
    baseUrl: "https://api.anthropic.com",
    keyVariable: PRESET_KEYS.anthropic,
    wire: "anthropic",
    priceList: "anthropic",
    family: /^claude-/,
  },
  deepseek: {
    baseUrl: "https://api.deepseek.com",
    keyVariable: PRESET_KEYS.deepseek,
    priceList: "deepseek",
    family: /^deepseek-(chat|reasoner|flash|v\d+-(pro|flash))$/,
    dialect: {
      textOnly: true,
      blankReasoning: { reasoning_content: "" },
      effortFields: (effort) =>
        effort === "none" ? { thinking: { type: "disabled" } } : { reasoning_effort: effort },
    },
  },
  openrouter: {
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariable: PRESET_KEYS.openrouter,
    priceList: "openrouter",
    reportsCost: true,
    translatesEffort: true,
    dialect: { effortFields: (effort) => ({ reasoning: { effort } }) },
  },
  gemini: {
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariable: PRESET_KEYS.gemini,
    priceList: "google",
    family: /^gemini-/,
    // Google documents this value for calls that another model made.
    dialect: { blankSignature: { google: { thought_signature: "skip_thought_signature_validator" } } },
  },
  mistral: {
    baseUrl: "https://api.mistral.ai/v1",
    keyVariable: PRESET_KEYS.mistral,
    priceList: "mistral",
    family: /^(mistral|ministral|magistral|devstral|codestral)-[\w-]*(latest|\d{4})$/,
    dialect: { callIds: /^[a-zA-Z0-9]{9}$/, rolesAlternate: true, askForUsage: false, takesCacheKey: true },
  },
  ollama: {
    baseUrl: "http://localhost:11434/v1",
    keyVariable: PRESET_KEYS.ollama,
    local: true,
    dialect: { replyTokens: 16_384, mayTruncate: true },
  },
  llamacpp: { baseUrl: "http://localhost:8080/v1", keyVariable: PRESET_KEYS.llamacpp, local: true },
  vllm: { baseUrl: "http://localhost:8000/v1", keyVariable: PRESET_KEYS.vllm, local: true },
};
