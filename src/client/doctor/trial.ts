import type { Endpoint } from "../../model/endpoint.ts";
import { type Model, ModelFailure, type Reply } from "../../model/model.ts";
import type { OptionalPart } from "../../schema/events/retry.ts";
import { formatDuration, oneLine } from "../../util/format.ts";
import type { Finding } from "./probe.ts";

const TRIAL = {
  system: "You are testing a connection.",
  messages: [{ role: "user", text: 'Call the tool echo with the word "ready".' }],
  tools: [
    {
      name: "echo",
      description: "Echo a word.",
      parameters: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
    },
  ],
  run: "doctor",
  phase: "act",
  // Room for a model that reasons first.
  maxTokens: 2000,
} as const;

/** One tiny request, to see that the model answers and can call a tool. */
export async function trialFinding(model: Model, { baseUrl, wire }: Endpoint): Promise<Finding> {
  const started = performance.now();
  const where = `${model.name} at ${baseUrl} (${wire} wire)`;
  try {
    const { calls, text } = await askWithout(model, []);
    const took = formatDuration((performance.now() - started) / 1000);
    if (calls.some(({ name }) => name === "echo")) {
      return { name: "model", status: "ok", detail: `${where} called a tool in ${took}` };
    }
    const detail = `${where} answered "${oneLine(text, 60)}" and did not call the tool. A run needs a model and a server that can.`;
    return { name: "model", status: "problem", detail };
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    return { name: "model", status: "problem", detail: error.message };
  }
}

/** Like a run, it leaves out an optional field that the server refuses by name. */
function askWithout(model: Model, without: OptionalPart[]): Promise<Reply> {
  return model
    .complete({ ...TRIAL, without, signal: new AbortController().signal, onText() {} })
    .catch((error) => {
      const named =
        error instanceof ModelFailure && "suspect" in error.failure ? error.failure.suspect?.named : [];
      const part = named?.find((part) => model.optionalFields.includes(part) && !without.includes(part));
      if (!part) throw error;
      return askWithout(model, [...without, part]);
    });
}
