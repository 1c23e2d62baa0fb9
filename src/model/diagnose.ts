import type { IncomingHttpHeaders } from "node:http";
import { oneLine } from "../util/format.ts";
import type { Endpoint } from "./endpoint.ts";
import { type Failure, ModelFailure } from "./model.ts";
import { secondsToReset } from "./reset-time.ts";

/** What a server sent in place of a reply. An error in mid-stream has the status 200. */
export interface Refusal {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** A refusal that only a person can fix. It is known by its status or by its words. */
interface Mistake {
  statuses?: number[];
  words?: RegExp;
  evenAs500?: true;
  fix(endpoint: Endpoint): string;
}

// Providers disagree on the shape of an error, and gateways nest one in another, so these read the whole text.
const OVERFLOW =
  /context_length_exceeded|exceed_context_size|maximum context length|context (window|size|limit)|(prompt|input) is too long|input tokens exceed|exceeds the maximum number of tokens|request too large/i;
const WINDOW = [
  /n_ctx\W+(\d+)/,
  /maximum context length (?:is|of) (\d+)/i,
  /(\d+) maximum/,
  /configured limit of (\d+)/i,
  /tokens allowed \((\d+)\)/,
  /too large.{0,200}?Limit:? (\d+)/i,
];
const STALE_REASONING =
  /(invalid|corrupt).{0,40}(signature|encrypted.content)|thinking.{0,80}cannot be modified/i;
const NO_CREDIT =
  /insufficient_quota|credit_balance_exhausted|organization_usage_limit_exceeded|_spend_limit_exceeded|credit balance is too low/;

const MISTAKES: Mistake[] = [
  {
    statuses: [402],
    words: NO_CREDIT,
    fix: () => "Add credit or raise the account's limit, or resume with another --model.",
  },
  {
    statuses: [401, 403],
    words: /API_KEY_INVALID|invalid_api_key|authentication_error/,
    fix: ({ keyVariable }) =>
      keyVariable ? `Check the key in ${keyVariable}.` : "Give the provider a key_variable in your settings.",
  },
  { statuses: [407], fix: () => "Give the proxy its user and password in HTTPS_PROXY or HTTP_PROXY." },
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
export function diagnose(refusal: Refusal, endpoint: Endpoint): ModelFailure {
  const { headers, text } = refusal;
  const status = refusal.status < 300 ? statusWithin(text) : refusal.status;
  const said = `${endpoint.name} answered${status ? ` ${status}` : ""}: ${oneLine(wordsOf(text), 400) || "(nothing)"}`;
  const failed = (failure: Failure, fix = ""): ModelFailure =>
    new ModelFailure(fix ? `${said.replace(/[^.!?]$/, "$&.")} ${fix}` : said, failure);

  if (status === 413 || OVERFLOW.test(text)) {
    const window = WINDOW.map((pattern) => Number(pattern.exec(text)?.[1])).find((tokens) => tokens > 0);
    return failed({ kind: "overflow", window });
  }
  if (status === 400 && STALE_REASONING.test(text)) return failed({ kind: "stale-reasoning" });

  const retrySeconds = secondsToReset(refusal);
  const outage = failed({ kind: "outage", retrySeconds, billed: refusal.status < 300 });
  const isLimit = retrySeconds !== undefined && (status === 429 || /usage.limit/i.test(text));
  if (headers["x-should-retry"] === "true" || (isLimit && !NO_CREDIT.test(text))) return outage;

  // A server in trouble says all sorts of things, such as that it has no such model.
  const isBelieved = (status ?? 0) < 500;
  const mistake = MISTAKES.find(
    ({ statuses, words, evenAs500 }) =>
      statuses?.includes(status ?? 0) || ((isBelieved || evenAs500) && words?.test(text)),
  );
  if (mistake) return failed({ kind: "fatal" }, mistake.fix(endpoint));
  const passes = status === undefined || status >= 500 || [408, 409, 425, 429].includes(status);
  return passes && headers["x-should-retry"] !== "false" ? outage : failed({ kind: "fatal" });
}

/** The status that an error sent with 200 would have had. */
function statusWithin(text: string): number | undefined {
  const code = /"(?:code|status)":\s*"?([45]\d\d)\b/.exec(text)?.[1];
  return code ? Number(code) : /invalid_request_error|invalid_prompt/.test(text) ? 400 : undefined;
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
