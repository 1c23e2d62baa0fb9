import { UsageError } from "../config/errors.ts";
import type { Settings } from "../config/settings/schema.ts";
import { ChatModel } from "./chat.ts";
import type { Model } from "./model.ts";

const DEFAULT_WINDOW = 128_000;

/** The model that the settings name. Throws a `UsageError` if it, or its key, is missing. */
export async function chooseModel({ model, base_url, context_window }: Settings): Promise<Model> {
  if (model === undefined) {
    throw new UsageError("No model is set: pass --model PROVIDER/NAME, or set UNTILDONE_MODEL.");
  }
  const key = process.env.OPENAI_API_KEY || undefined;
  if (base_url === undefined && key === undefined) {
    throw new UsageError(
      `${model} needs a key: set OPENAI_API_KEY, or name your own server with --base-url URL.`,
    );
  }
  return new ChatModel(base_url ? model : model.replace(/^openai\//, ""), context_window ?? DEFAULT_WINDOW, {
    baseUrl: base_url ?? "https://api.openai.com/v1",
    key,
  });
}
