/** Where each preset's key is looked for. */
export const PRESET_KEYS = {
  openai: "OPENAI_API_KEY",
  anthropic: "ANTHROPIC_API_KEY",
  deepseek: "DEEPSEEK_API_KEY",
  openrouter: "OPENROUTER_API_KEY",
  gemini: "GEMINI_API_KEY",
  mistral: "MISTRAL_API_KEY",
  ollama: "OLLAMA_API_KEY",
  llamacpp: "LLAMA_API_KEY",
  vllm: "VLLM_API_KEY",
} as const;

/** How a provider's header names a variable whose value goes in its place. */
export const HEADER_VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

type Providers = Record<string, { key_variable?: string; headers?: Record<string, string> }>;

/** Every variable that may hold a provider's key: the presets', and those that the user's providers name. */
export function keyVariables({ providers = {} }: { providers?: Providers } = {}): string[] {
  const named = Object.values(providers).flatMap(({ key_variable, headers = {} }) => [
    ...(key_variable ? [key_variable] : []),
    ...[...Object.values(headers).join("\n").matchAll(HEADER_VARIABLE)].map(([, name = ""]) => name),
  ]);
  return [...new Set([...Object.values(PRESET_KEYS), ...named])];
}
