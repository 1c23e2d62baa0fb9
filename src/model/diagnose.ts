import type { IncomingHttpHeaders } from "node:http";
import type { OptionalPart } from "../schema/events/retry.ts";
import { oneLine } from "../util/format.ts";
import type { Endpoint } from "./endpoint.ts";
import { type Failure, ModelFailure } from "./model.ts";
import { secondsToReset } from "./reset-time.ts";

/** What a server sent in place of a reply. An error in mid-stream has the status 200. */
export interface ErrorResponse {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** A refusal that only a person can fix. It is known by its status or by its words. */
interface Mistake {
  statuses?: number[];
  words?: RegExp;
  evenAs500?: true;
  /** Nothing that a request holds can cause it. */
  isOfAccount?: true;
  fix(endpoint: Endpoint): string;
}

// Providers disagree on the shape of an error, and gateways nest one in another, so these read the whole text.
const OVERFLOW =
  /context_length_exceeded|exceed_context_size|n_ctx|max(imum)?[ _](context|prompt|model)[ _]len|context (window|size|limit)|(prompt|input) is too long|input tokens exceed|exceeds the maximum number of tokens|request too large/i;
const WINDOW = [
  /n_ctx\W+(\d+)/,
  /maximum (?:context|prompt|model) length (?:is|of) (\d+)/i,
  /(\d+) maximum/,
  /configured limit of (\d+)/i,
  /tokens allowed \((\d+)\)/,
  /too large.{0,200}?Limit:? (\d+)/i,
];
const STALE_REASONING =
  /(invalid|corrupt).{0,40}(signature|encrypted.content)|thinking.{0,80}cannot be modified/i;
const NO_CREDIT =
  /insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded|_spend_limit_exceeded|credit balance is too low/;
/** Where an error quotes the request or the model's reply, which may speak of anything. */
const QUOTED = /"(failed_generation|input|flagged_input)":\s*"[^"\\]*(\\.[^"\\]*)*"/g;

/** A server that refuses a field nearly always names it. */
const MENTIONS: Record<OptionalPart, RegExp> = {
  reasoning: /reasoning(?![ _.]effort)|extra_content|encrypted_content|signature/i,
  images: /image|vision|multi-?modal/i,
  "repeated-roles": /alternat|\broles?\b/i,
  "system-role": /system.{0,3}(role|message|prompt|instruction)/i,
  usage: /stream_options|include_usage/,
  caching: /cache_(control|key)/,
  effort: /effort|thinking|output_config|\breasoning\b|encrypted.content/i,
  "replies-over-32k": /max_tokens/,
  "replies-over-8k": /max_tokens/,
};
/** These are about the server's load or ours, never about what the request holds. */
const BUSY = [408, 409, 425, 429, 503, 529];
/** A server that asks for a longer wait than this knows that it is down. */
const SHORT_WAIT_SECONDS = 5;

const MISTAKES: Mistake[] = [
  {
    statuses: [402],
    words: NO_CREDIT,
    isOfAccount: true,
    fix: () => "Add credit or raise the account's limit, or resume with another --model.",
  },
  {
    statuses: [401],
    words: /API_KEY_INVALID|invalid_api_key|authentication_error/,
    isOfAccount: true,
    fix: checkKey,
  },
  {
    statuses: [407],
    isOfAccount: true,
    fix: () => "Give the proxy its user and password in HTTPS_PROXY or HTTP_PROXY.",
  },
  { words: /v1\\?\/responses/, fix: () => "Use --wire responses." },
  {
    words: /--jinja|--enable-auto-tool-choice/,
    evenAs500: true,
    fix: () => "Start the server again with that flag.",
  },
  {
    words: /model_not_found|(invalid|unknown|not a valid) model|model.{0,100}(not found|not exist)/i,
    fix: () => "Check the name given to --model.",
  },
  {
    statuses: [301, 302, 307, 308, 404, 405, 501],
    fix: ({ baseUrl, wire }) => `Check the model's name, and that ${baseUrl} serves the ${wire} wire.`,
  },
];

/** What a refusal means for the run, with the provider's words and, where a person is needed, the fix. */
export function diagnose(response: ErrorResponse, endpoint: Endpoint): ModelFailure {
  const { headers } = response;
  const text = response.text.replace(QUOTED, '"$1":""');
  const billed = response.status < 300;
  const status = billed ? statusWithin(text) : response.status;
  const words = wordsOf(text);
  const said = `${endpoint.name} answered${status ? ` ${status}` : ""}: ${oneLine(words, 400) || "(nothing)"}`;
  const failed = (failure: Failure, fix = ""): ModelFailure =>
    new ModelFailure(fix ? `${said.replace(/[^.!?]$/, "$&.")} ${fix}` : said, failure);

  if (status === 413 || OVERFLOW.test(text)) {
    const window = WINDOW.map((pattern) => Number(pattern.exec(text)?.[1])).find((tokens) => tokens > 0);
    return failed({ kind: "overflow", window });
  }
  if (status === 400 && STALE_REASONING.test(text)) return failed({ kind: "stale-reasoning" });

  const retrySeconds = secondsToReset({ ...response, text });
  const limit = status === 429 && /token|TPM/i.test(text) && { limitsTokens: true };
  const isLimit =
    /in.flight/i.test(text) || (retrySeconds !== undefined && (status === 429 || /usage.limit/i.test(text)));
  if (headers["x-should-retry"] === "true" || (isLimit && !NO_CREDIT.test(text)))
    return failed({ kind: "outage", retrySeconds, billed, ...limit });

  // A server in trouble says all sorts of things, such as that it has no such model.
  const isBelieved = (status ?? 0) < 500;
  const mistake = MISTAKES.find(
    ({ statuses, words, evenAs500 }) =>
      statuses?.includes(status ?? 0) || ((isBelieved || evenAs500) && words?.test(text)),
  );
  const suspect = { named: partsNamedIn(`${words} ${/"param":\s*"[^"]*"/.exec(text) ?? ""}`) };
  // OpenRouter answers 404 when the model has no route that takes an image.
  const isAboutImage = status === 404 && suspect.named.includes("images");
  if (mistake && !isAboutImage) {
    const isQuota = status === 429 || retrySeconds !== undefined;
    return failed(
      { kind: "fatal", isQuota, retrySeconds, ...(!mistake.isOfAccount && { suspect }) },
      mistake.fix(endpoint),
    );
  }

  const isBusy = BUSY.includes(status ?? 0);
  const passes = isBusy || status === undefined || status >= 500;
  if (!passes || headers["x-should-retry"] === "false") {
    // Moderation answers 403 too.
    return failed({ kind: "refused", billed, suspect }, status === 403 ? checkKey(endpoint) : "");
  }
  const isDown = isBusy || (retrySeconds ?? 0) > SHORT_WAIT_SECONDS;
  return failed({ kind: "outage", retrySeconds, billed, ...limit, ...(!isDown && { suspect }) });
}

function checkKey({ keyVariable }: Endpoint): string {
  return keyVariable
    ? `Check the key in ${keyVariable}.`
    : "Give the provider a key_variable in your settings.";
}

function partsNamedIn(words: string): OptionalPart[] {
  return (Object.keys(MENTIONS) as OptionalPart[]).filter((part) => MENTIONS[part].test(words));
}

/** The status that an error sent with 200 would have had. */
function statusWithin(text: string): number | undefined {
  const code = /"(?:code|status|status_code)":\s*"?([45]\d\d)\b/.exec(text)?.[1];
  if (code) return Number(code);
  if (/rate_limit|overloaded/.test(text)) return /rate_limit/.test(text) ? 429 : 529;
  return /"(?:code|type)":\s*"(invalid_\w+|\w+_policy(_violation)?|content_filter)"/.test(text)
    ? 400
    : undefined;
}

/** The most telling sentence of an error's body. */
function wordsOf(text: string): string {
  try {
    const body = [JSON.parse(text)].flat()[0];
    const error = body.error ?? body;
    const words = error.metadata?.raw ?? error.message ?? error.detail ?? error;
    return typeof words === "string" ? wordsOf(words) : JSON.stringify(words);
  } catch {
    return /<title>([^<]*)/i.exec(text)?.[1] ?? text.slice(0, 2000);
  }
}
