import { UsageError } from "../util/errors.ts";
import { HEADER_VARIABLE } from "../util/key-variables.ts";
import { type Endpoint, neededVariables } from "./endpoint.ts";

const SHORTEST_SECRET = 8;

export type Connection = Endpoint & { credentials: Record<string, string> };

/** The key and the user's own headers. Throws a `UsageError` if a variable is missing or cannot be sent. */
export function credentialsOf(endpoint: Endpoint): Record<string, string> {
  const missing = neededVariables(endpoint).find((name) => secretIn(name) === "");
  if (missing) throw new UsageError(`${endpoint.name} needs a key: export ${missing}=YOUR_KEY`);

  const key = secretIn(endpoint.keyVariable);
  const [keyHeader, keyValue] =
    endpoint.wire === "anthropic" ? ["x-api-key", key] : ["authorization", `Bearer ${key}`];
  const own = Object.entries(endpoint.headers).map(([name, value]): [string, string] => [
    name.toLowerCase(),
    value.replace(HEADER_VARIABLE, (_, variable: string) => secretIn(variable)),
  ]);
  const unfit = key.match(/[^ -~]/)
    ? endpoint.keyVariable
    : own.find(([, value]) => /[^ -~]/.test(value))?.[0];
  if (unfit)
    throw new UsageError(
      `${unfit} holds a line break, or another character that no header can. Set it again.`,
    );
  return { ...(key && { [keyHeader]: keyValue }), ...Object.fromEntries(own) };
}

/** Some servers repeat the key in their errors. */
export function withoutCredentials(text: string, credentials: Record<string, string>): string {
  return Object.values(credentials)
    .map((value) => value.replace(/^Bearer /, ""))
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);
}

function secretIn(variable: string | undefined): string {
  return (variable && process.env[variable]?.trim()) || "";
}
