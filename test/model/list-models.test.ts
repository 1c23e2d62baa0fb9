import { expect, test } from "vitest";
import { modelsOffered } from "../../src/client/project/settings.ts";
import { innerLoop } from "../support/inner-loop.ts";

const ENTRIES = [
  { id: "older", created: 1 },
  { id: "models/newer", created: 2 },
  { id: "text-embedding-9", created: 3 },
  { id: "gone", lifecycle: "retired" },
  { id: "no-tools", supported_parameters: ["temperature"] },
  { id: "no-calls", capabilities: { function_calling: false } },
  { id: "\u001b[2Jodd" },
];

test.for([
  ["openai", "/v1/models", { authorization: "Bearer the-key-of-openai" }],
  [
    "anthropic",
    "/v1/models?limit=1000",
    { "x-api-key": "the-key-of-anthropic", "anthropic-version": "2023-06-01" },
  ],
])(
  "%s is asked for its models with its key, and those that can work are offered, newest first",
  async ([provider, url, headers]) => {
    const asked = [];
    await innerLoop({ models: ({ url, headers }) => asked.push({ url, headers }) && ENTRIES });
    expect(await modelsOffered({ model: `${provider}/any` })).toEqual(["newer", "older"]);
    expect(asked).toMatchObject([{ url, headers }]);
  },
);

test("a server whose address was just typed is sent no key", async () => {
  const { server } = await innerLoop({ models: ({ headers }) => [{ id: `key-${headers.authorization}` }] });
  expect(await modelsOffered({ model: "any", base_url: server.url }, { withoutKey: true })).toEqual([
    "key-undefined",
  ]);
});

test("a server with no list says what it answered", async () => {
  await innerLoop({});
  await expect(modelsOffered({ model: "vllm/any" })).rejects.toThrow("it answered 404");
});
