import type { OptionalPart } from "../schema/events/retry.ts";
import type { ModelFileSettings, Wire } from "../schema/settings/model.ts";
import type { Settings } from "../schema/settings/schema.ts";
import { userSettings } from "../store/settings/load.ts";
import { credentialsOf } from "./credentials.ts";
import { type Endpoint, locate } from "./endpoint.ts";
import type { Model } from "./model.ts";
import { givenPrice, listing } from "./price.ts";
import type { Complete } from "./wires/wire.ts";

const ASSUMED_WINDOW = 128_000;

// Each SDK is slow to load, so only the one in use is.
const WIRES: Record<Wire, () => Promise<Complete>> = {
  chat: async () => (await import("./wires/chat.ts")).completeChat,
  responses: async () => (await import("./wires/responses.ts")).completeResponses,
  anthropic: async () => (await import("./wires/anthropic.ts")).completeAnthropic,
};

/** The model that the settings name, with its fallback and escalation. Throws a `UsageError` if one, or its key, is missing. */
export async function chooseModel(settings: Settings, workspace?: string): Promise<Model> {
  const files = await userSettings(workspace);
  const { main, fallback, escalation } = locate(settings, files);
  return {
    ...(await modelAt(main, files)),
    fallback: fallback && (await modelAt(fallback, files)),
    escalation: escalation && (await modelAt(escalation, files)),
  };
}

export async function modelAt(endpoint: Endpoint, { prices = {} }: ModelFileSettings): Promise<Model> {
  const { name, wire, dialect } = endpoint;
  const connection = { ...endpoint, credentials: credentialsOf(endpoint) };
  const listed = await listing(endpoint);
  const given = Object.hasOwn(prices, name) ? prices[name] : undefined;
  return {
    name,
    window: {
      tokens: endpoint.window ?? listed.window ?? ASSUMED_WINDOW,
      source: endpoint.window ? "settings" : listed.window ? "price list" : "assumed",
    },
    ...(given ? { price: givenPrice(given) } : { price: listed.price, priceNote: listed.priceNote }),
    optionalFields: optionalFieldsOf(endpoint),
    mayTruncate: dialect.mayTruncate === true,
    complete: async (request) => (await WIRES[wire]())(connection, request),
  };
}

function optionalFieldsOf({ wire, dialect, effort }: Endpoint): OptionalPart[] {
  const isAnthropic = wire === "anthropic";
  const fields: (OptionalPart | false | undefined)[] = [
    isAnthropic && "replies-over-32k",
    isAnthropic && "replies-over-8k",
    wire === "chat" && dialect.askForUsage && "usage",
    (isAnthropic || dialect.takesCacheKey || dialect.needsCacheMarks) && "caching",
    (effort !== undefined || wire === "responses") && "effort",
    wire === "chat" && "system-role",
  ];
  return fields.filter((field) => typeof field === "string");
}
