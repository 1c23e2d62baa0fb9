import { expect, test, vi } from "vitest";
import { chooseModel } from "../../src/model/choose.ts";
import { costLimit } from "../../src/model/cost-limit.ts";
import { locate } from "../../src/model/endpoint.ts";
import { stillHolding } from "../../src/model/resumed-settings.ts";
import { Settings } from "../../src/schema/settings/schema.ts";
import { keyVariables } from "../../src/util/key-variables.ts";
import { useSettings } from "../support/inner-loop.ts";

// Choosing a model sends nothing, so the real addresses appear here and are never contacted.
const OWN = "http://127.0.0.1:9/v1";
const USAGE = {
  input: 100_000,
  cached: 60_000,
  cache_write: 30_000,
  output: 2000,
  reasoning: 500,
  estimated: false,
};

test("with a base URL the name is sent as typed, with OpenAI's variable and no need of it", () => {
  expect(locate({ model: "anthropic/claude-x", base_url: `${OWN}/chat/completions` }, {}).main).toMatchObject(
    {
      id: "anthropic/claude-x",
      baseUrl: OWN,
      wire: "chat",
      keyVariable: "OPENAI_API_KEY",
      keyRequired: false,
    },
  );
});

test("a fallback shares the main model's server only if it names no provider", () => {
  const settings = { model: "small", base_url: OWN, wire: "responses", context_window: 8000 };
  const { fallback, escalation } = locate(
    { ...settings, fallback_model: "deepseek/x", escalate_model: "org/large" },
    {},
  );
  expect(fallback).toMatchObject({
    baseUrl: "https://api.deepseek.com",
    wire: "chat",
    keyVariable: "DEEPSEEK_API_KEY",
    window: undefined,
  });
  expect(escalation).toMatchObject({ baseUrl: OWN, wire: "responses", id: "org/large", window: undefined });
});

test("a resume with another provider's model leaves the old server behind, whatever the environment says", async () => {
  const home = useSettings({});
  vi.stubEnv("OPENAI_BASE_URL", "http://127.0.0.1:10/v1");
  const stored = {
    model: "small",
    base_url: OWN,
    wire: "chat",
    context_window: 8000,
    fallback_model: "tiny",
    effort: "low",
  };
  expect(await stillHolding(stored, { model: "anthropic/x" }, home)).toEqual({
    model: "small",
    effort: "low",
  });
  expect(await stillHolding(stored, { model: "large" }, home)).toEqual({
    ...stored,
    context_window: undefined,
  });
  expect(await stillHolding(stored, {}, home)).toEqual(stored);
});

test.for([
  ["antropic/claude", 'There is no provider "antropic". Did you mean "anthropic"?'],
  ["gpt-5", "needs a provider: openai/gpt-5"],
  ["constructor/x", 'There is no provider "constructor"'],
  ["bare/x", "needs a base_url"],
  ["keyed/x", "needs a key: export KEYED_KEY="],
  ["mistral/x", "MISTRAL_API_KEY holds a line break"],
])("the model %s is refused, with the fix", async ([model, words]) => {
  useSettings({ providers: { bare: {}, keyed: { base_url: OWN, key_variable: "KEYED_KEY" } } });
  vi.stubEnv("MISTRAL_API_KEY", "two\nlines");
  await expect(chooseModel({ model })).rejects.toThrow(words);
});

test("a base URL that holds a secret is refused, since it would be stored", () => {
  const accepted = ["http://me:secret@host/v1", "http://host/v1?key=secret", "http://host/@team/v1"];
  expect(accepted.map((base_url) => Settings.safeParse({ base_url }).success)).toEqual([false, false, true]);
});

test("the variables to withhold include those that the user's providers name", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how a header names a variable
  const providers = { own: { key_variable: "OWN_KEY", headers: { "x-team": "Token ${TEAM}" } } };
  expect(keyVariables({ providers })).toEqual(expect.arrayContaining(["GEMINI_API_KEY", "OWN_KEY", "TEAM"]));
});

test("the price list gives the window, and prices fresh, cached and written tokens apart", async () => {
  useSettings({});
  const { window, price } = await chooseModel({ model: "anthropic/claude-sonnet-4-5" });
  expect(window).toEqual({ tokens: 200_000, source: "price list" });
  expect(price.of(USAGE)).toBeCloseTo((10_000 * 3 + 60_000 * 0.3 + 30_000 * 3.75 + 2000 * 15) / 1e6, 9);
});

test("the user's price beats the list's", async () => {
  useSettings({ prices: { "openai/gpt-5": { input: 2, cached: 1, output: 10 } } });
  const { price } = await chooseModel({ model: "openai/gpt-5" });
  expect(price.of(USAGE)).toBeCloseTo((40_000 * 2 + 60_000 * 1 + 2000 * 10) / 1e6, 9);
});

test.for([
  [{ model: "gpt-5", base_url: OWN }, "price list"],
  [{ model: "openrouter/some/newcomer" }, "provider"],
  [{ model: "gpt-oss-20b", base_url: OWN }, undefined],
  [{ model: "x", base_url: "https://unlisted.invalid/v1" }, undefined],
  [{ model: "ollama/gpt-5" }, undefined],
  [{ model: "openai/newcomer" }, "assumed"],
  [{ model: "newcomer", base_url: "https://api.groq.com/openai/v1" }, "assumed"],
  [{ model: "anthropic/claude-sonnet-4-5", base_url: OWN }, "price list"],
])("the price of %j comes from %s", async ([settings, source]) => {
  useSettings({});
  expect((await chooseModel(settings)).price?.source).toBe(source);
});

test.for([
  ["anthropic/claude-Newcomer-9", "anthropic/claude-opus-4-1"],
  ["openai/newcomer", "openai/o1-pro"],
])(
  "%s, which is not listed, costs what %s does, and the user is told how to set its price",
  async ([model, dearest]) => {
    useSettings({});
    const [{ price, priceNote }, listed] = await Promise.all(
      [model, dearest].map((model) => chooseModel({ model })),
    );
    expect(price.of(USAGE)).toBe(listed.price.of(USAGE));
    expect([priceNote, listed.priceNote]).toEqual([
      expect.stringMatching(/estimated.*settings.yaml.*prices:/s),
      undefined,
    ]);
  },
);

test("a server elsewhere whose provider is unknown comes with a warning that no cost limit applies", async () => {
  useSettings({});
  const { priceNote } = await chooseModel({ model: "x", base_url: "https://unlisted.invalid/v1" });
  expect(priceNote).toContain("no cost limit applies");
});

test("a run gets 20 dollars where the price is known, and a chosen limit needs every model's price", () => {
  const [priced, unpriced] = [{ name: "dear", price: {} }, { name: "mystery" }];
  expect([costLimit(priced, undefined), costLimit(unpriced, undefined), costLimit(priced, 5, 20)]).toEqual([
    20,
    undefined,
    5,
  ]);
  expect(costLimit(unpriced, undefined, 20)).toBe(20);
  expect(() => costLimit(unpriced, undefined, 5)).toThrow(/prices:\n {2}"mystery": /);
  expect(() => costLimit({ ...priced, fallback: unpriced }, 5)).toThrow("that of mystery is not known");
});
