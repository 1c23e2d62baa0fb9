import { keyVariables } from "./key-variables.ts";

type Environment = Readonly<Record<string, string | undefined>>;

const providerKeys = new Set([...keyVariables(), "ANTHROPIC_AUTH_TOKEN"]);

/** Where gh looks for its login. */
export const GITHUB_TOKENS = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

/** Whole words, so that TOKENIZERS_PARALLELISM and GIT_AUTHOR_NAME are not caught. */
const SECRET_NAME =
  /(^|_)(\w*(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|APIKEY)|SECRETS|CREDENTIALS?|KEY|PASS|PAT|AUTH|DSN|COOKIE|WEBHOOK)(_|$)|_PWD$/i;
/** These tell where a secret is, or how it is used, and are none themselves. */
const ABOUT_A_SECRET =
  /_(FILE|PATH|DIR|SOCK|NAME|TYPE|MODE|METHOD|ENABLED|LIMIT|LENGTH|TTL)$|PUBLIC|^GIT_CONFIG_KEY_\d+$/i;
const SECRET_VALUE =
  /^(sk-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{20,}|npm_[A-Za-z\d]{36}|AKIA[A-Z\d]{16}|AIza[\w-]{35})$|-----BEGIN [A-Z ]*PRIVATE KEY-----/;
const URL_PASSWORD = /\b[a-z][a-z\d+.-]{0,30}:\/\/[^\s/:@]*:([^\s/@]+)@/i;
/** Without these nothing installs, so they reach commands even with a password inside. It is still masked. */
const WAY_TO_PACKAGES = /^(https?|all)_proxy$|^GOPROXY$|_INDEX(_URL)?$|_REGISTRY$/i;

const SHORTEST_MASKED = 8;
/** Plain words and numbers, such as `postgres` or `test-secret`, turn up in honest text. */
const COMMON =
  /^([a-z]{1,12}([-_ ][a-z]{1,12}){0,3}\d{0,4}|[A-Z][a-z]{1,12}\d{0,4}|[\d.]{1,12})$|^[~.]?\/[\w.-]+\/[\w./-]*$/;

/** Under any other name, such as PARTITION_KEY or TOKEN_HEADER, the value is as likely to be the name of something. */
const NAMES_A_CREDENTIAL =
  /(PASSWORD|PASSWD|PASSPHRASE|PASS|PWD|SECRET|TOKEN|(API|SECRET|ACCESS|PRIVATE|MASTER|SIGNING|ENCRYPTION)_?KEY)$/i;
const MAX_WORDS = 5;

/** Adds the variables in which the user's own providers keep their keys. They belong to the process, not to a run. */
export function declareProviderKeys(names: readonly string[]): void {
  for (const name of names) providerKeys.add(name);
}

export function isProviderKey(name: string): boolean {
  return providerKeys.has(name);
}

/** The names of the variables that the model's commands do not get, unless the user passes them on. */
export function secretNames(environment: Environment = process.env): string[] {
  return Object.entries(environment)
    .filter(([name, value]) => value && !WAY_TO_PACKAGES.test(name) && secretIn(name, value) !== undefined)
    .map(([name]) => name);
}

/** The values to mask, longest first. None is short or common. */
export function secretValues(environment: Environment = process.env): string[] {
  const values = Object.entries(environment)
    .filter(
      ([name, value = ""]) => isProviderKey(name) || NAMES_A_CREDENTIAL.test(name) || !isMadeOfWords(value),
    )
    .flatMap(([name, value = ""]) => secretIn(name, value) ?? []);
  return [...new Set(values)]
    .filter((value) => value.length >= SHORTEST_MASKED && !COMMON.test(value))
    .sort((a, b) => b.length - a.length);
}

/** What any child may inherit: no provider key, nor any of the `others`, under its own name or as a copy under another. */
export function withoutProviderKeys(
  environment: Environment = process.env,
  others: readonly string[] = [],
): Record<string, string> {
  const isKey = (name: string): boolean => isProviderKey(name) || others.includes(name);
  const entries = Object.entries(environment).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  const keys = secretValues(Object.fromEntries(entries.filter(([name]) => isKey(name))));
  return Object.fromEntries(
    entries.filter(([name, value]) => !isKey(name) && !keys.some((key) => value.includes(key))),
  );
}

/** As an identifier in any style is: `customerId`, `X-Request-ID`, `ORDER_DATE`, `user.profile.v2`. */
function isMadeOfWords(value: string): boolean {
  const words = value
    .trim()
    .split(/[-_.:/#, ]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/)
    .filter(Boolean);
  const isWord = (word: string): boolean =>
    /^[a-z]{1,14}\d{0,2}$/i.test(word) && !/[^aeiouy\d]{6}/i.test(word);
  return words.length <= MAX_WORDS && words.every(isWord) && value.length >= words.length * 3;
}

function secretIn(name: string, value: string): string | undefined {
  const byName = isProviderKey(name) || (SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name));
  return byName || SECRET_VALUE.test(value) ? value.trim() : URL_PASSWORD.exec(value)?.[1];
}
