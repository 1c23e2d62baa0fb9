import { json } from "node:stream/consumers";
import * as z from "zod";
import { credentialsOf } from "./credentials.ts";
import type { Endpoint } from "./endpoint.ts";
import { send } from "./http/send.ts";

const TIMEOUT_MS = 8000;
/** Few lists say what a model is for, so its name must. */
const NOT_FOR_CHAT = /embed|moderation|whisper|transcri|tts|audio|realtime|image|dall-e|sora|veo|ocr|rerank/i;

/** Each provider has some of these fields. */
const Entry = z.object({
  id: z.string().regex(/^[!-~]+$/),
  created: z.number().catch(0),
  lifecycle: z.string().nullish(),
  supported_parameters: z.array(z.string()).nullish(),
  capabilities: z.object({ function_calling: z.boolean().optional() }).optional().catch(undefined),
});
const List = z.object({ data: z.array(Entry.optional().catch(undefined)) });

/** The models that a server offers for work with tools, newest first. Throws if it gives no list. */
export async function listModels(endpoint: Endpoint): Promise<string[]> {
  const { baseUrl, wire } = endpoint;
  const isAnthropic = wire === "anthropic";
  const url = isAnthropic ? `${baseUrl.replace(/\/v1$/, "")}/v1/models?limit=1000` : `${baseUrl}/models`;
  const response = await send(new URL(url), {
    headers: { ...(isAnthropic && { "anthropic-version": "2023-06-01" }), ...credentialsOf(endpoint) },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const list = List.safeParse(await json(response).catch(() => undefined)).data;
  if (!list) throw new Error(`it answered ${response.statusCode}`);
  return list.data
    .filter((entry) => entry !== undefined)
    .filter(isUsable)
    .sort((one, other) => other.created - one.created)
    .map(({ id }) => id.replace(/^models\//, ""));
}

function isUsable({ id, lifecycle, supported_parameters, capabilities }: z.output<typeof Entry>): boolean {
  const hasTools =
    supported_parameters?.includes("tools") ?? capabilities?.function_calling ?? !NOT_FOR_CHAT.test(id);
  return hasTools && lifecycle !== "retired" && lifecycle !== "deprecated";
}
