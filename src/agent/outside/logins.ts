import { join } from "node:path";
import { learnSecrets } from "../../util/masking.ts";
import { isProviderKey } from "../../util/secrets.ts";
import { textOf } from "../../workspace/repository.ts";
import type { Home } from "./homes.ts";

const ANY_PROVIDER =
  /^(OPENAI|AZURE_OPENAI|ANTHROPIC|CLAUDE|CODEX|GEMINI|GOOGLE|GROQ|XAI|CEREBRAS|ZAI)_\w*(API_KEY|_TOKEN)$/;
const TOKEN_FIELD = /"(\w*(?:token|key|access|refresh)\w*)"\s*:\s*"([^"\\]{16,})"/gi;
const NAMED_VARIABLE = /(?:env_key\s*=|"apiKey"\s*:)\s*["']\$?\{?([A-Z][A-Z\d_]*)\}?["']/g;

/** The variables that an agent gets and no other command does. Its tokens are masked from now on, so ask again after a refresh. */
export function loginOf(home: Home | undefined, withheld: readonly string[] = []): Record<string, string> {
  if (!home) return variables(isAnyProviders);
  const { folder, login, namesVariables } = home;
  for (const [, name = "", token] of textOf(join(folder, login)).matchAll(TOKEN_FIELD))
    learnSecrets({ [name]: token }, { areKeys: true });
  const naming = namesVariables ? textOf(join(folder, namesVariables)) : "";
  const named = [...naming.matchAll(NAMED_VARIABLE)].map(([, name]) => name);
  const isLogin = (name: string): boolean =>
    named.includes(name) || (home.variables?.test(name) ?? isAnyProviders(name));
  return variables((name) => isLogin(name) && !withheld.includes(name));
}

function isAnyProviders(name: string): boolean {
  return isProviderKey(name) || ANY_PROVIDER.test(name);
}

function variables(isWanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) => (value && isWanted(name) ? [[name, value]] : [])),
  );
}
