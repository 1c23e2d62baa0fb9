import * as z from "zod";
import { Count, Duration } from "../../util/quantities.ts";
import { setting } from "../setting.ts";

export const ModelName = z.string().trim().min(1, "expected a model, such as PROVIDER/NAME");

const BaseUrl = z
  .url({ protocol: /^https?$/, error: "expected a URL, such as http://localhost:8080/v1", abort: true })
  .refine(
    (url) => !/^[^/]*\/\/[^/]*@|\?/.test(url),
    "expected a URL with no password or query, since it is stored. Give a key in a variable or a header",
  );

export const Wire = z.enum(["chat", "responses", "anthropic"]);
export type Wire = z.infer<typeof Wire>;

export const Effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]);
export type Effort = z.infer<typeof Effort>;

/** Which model works, and how it is reached. Stored with the run, so never a key. */
export const modelSettings = {
  model: setting(ModelName, {
    help: "`PROVIDER/NAME`, or a server's own name with a base URL",
    default: "`$UNTILDONE_MODEL`",
    see: "models.md",
    flag: { group: "Model", value: "<name>" },
    perJob: true,
  }),
  base_url: setting(BaseUrl, {
    help: "an OpenAI-compatible server, with no password or query",
    default: "the provider's, or `$OPENAI_BASE_URL`",
    flag: { group: "Model", value: "<url>" },
  }),
  wire: setting(Wire, {
    help: "the server's API: `chat`, `responses` or `anthropic`",
    default: "the provider's, or `chat`",
    flag: { group: "Model", value: "<api>" },
  }),
  effort: setting(Effort, {
    help: "how much the model reasons: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`",
    default: "the provider's",
    flag: { group: "Model", value: "<level>" },
  }),
  context_window: setting(Count, {
    help: "the context window, such as `128k`",
    default: "the model's",
    flag: { group: "Model", value: "<tokens>" },
  }),
  working_size: setting(Count, {
    help: "compact the prompt to keep it under this many tokens",
    default: "3/4 of the window, at most 120k",
    see: "reference/rounds.md#context",
  }),
  idle_timeout: setting(Duration, {
    help: "retry a request that is silent for this long",
    default: "`10m`; local: `30m`",
    flag: { group: "Model", value: "<time>" },
  }),
  fallback_model: setting(ModelName, {
    help: "a model that takes over during a long outage",
    flag: { group: "Model", value: "<name>" },
  }),
  escalate_model: setting(ModelName, {
    help: "a model that takes over while the run makes no progress",
    flag: { group: "Model", value: "<name>", except: ["exec"] },
  }),
};

const ProviderSpec = z
  .strictObject({
    base_url: BaseUrl,
    wire: Wire,
    key_variable: z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of a variable, not the key itself"),
    headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string()),
    body: z.record(z.string(), z.unknown()),
    context_window: Count,
  })
  .partial();
export type ProviderSpec = z.output<typeof ProviderSpec>;

const PerMillion = z.number({ error: "expected US dollars for a million tokens, such as 2.5" }).nonnegative();

const PriceSpec = z.strictObject({
  input: PerMillion,
  output: PerMillion,
  cached: PerMillion.optional(),
  cache_write: PerMillion.optional(),
});
export type PriceSpec = z.output<typeof PriceSpec>;

/** What only a settings file can say. A header may hold a secret, so none of this is stored with a run. */
export const modelFileSettings = {
  providers: setting(z.record(z.string().regex(/^[\w.-]+$/), ProviderSpec), {
    help: "servers by name, each with `base_url`, `wire`, `key_variable`, `headers`, `body`, `context_window`",
    default: "the presets",
    see: "reference/providers.md#your-own-providers",
  }),
  prices: setting(z.record(z.string(), PriceSpec), {
    help: "by model, in dollars for a million tokens: `input`, `output`, `cached`, `cache_write`",
    default: "the bundled prices",
  }),
};
export type ModelFileSettings = Partial<z.output<z.ZodObject<typeof modelFileSettings>>>;
