import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { claudeFolder } from "../../extensions/place.ts";
import { isLoopback } from "../../model/http/proxy.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { UsageError } from "../../util/errors.ts";
import { textOf } from "../../workspace/repository.ts";

/** Claude Code prefers either of these to a subscription. */
const KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
const KEY_IN_SETTINGS = /"(apiKeyHelper|ANTHROPIC_API_KEY|ANTHROPIC_AUTH_TOKEN)"/;
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: {
    name: "Amazon Bedrock",
    opening:
      "--sandbox-read ~/.aws, or --pass-env for AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN",
  },
  CLAUDE_CODE_USE_VERTEX: {
    name: "Google Vertex AI",
    opening: "--sandbox-read ~/.config/gcloud, or --pass-env GOOGLE_APPLICATION_CREDENTIALS",
  },
  CLAUDE_CODE_USE_FOUNDRY: { name: "Microsoft Foundry", opening: "--sandbox-read ~/.azure" },
};

/** What pays for an agent's work, and what follows for its process. */
export interface Account {
  /** For the user, at the start. */
  notes: string[];
  isSubscription?: boolean;
  /** Variables that it must not get, or it would bill them. */
  withheld?: string[];
  /** Where it must be able to write to refresh its login, beside its own folder. */
  writable?: string[];
}

/** A subscription pays where there is one, unless the user chose the key. Throws a `UsageError` if their choice is missing. */
export async function claudeAccount({ agent_billing }: Settings): Promise<Account> {
  const own = textOf(join(claudeFolder(), "settings.json"));
  const isOn = (variable: string): boolean =>
    /^(1|true)$/i.test(
      process.env[variable] ?? new RegExp(`"${variable}":\\s*"?(\\w+)`).exec(own)?.[1] ?? "",
    );
  const cloud = Object.entries(CLOUDS).find(([variable]) => isOn(variable))?.[1];
  if (cloud) {
    const note = `Your ${cloud.name} account pays for Claude Code. That cloud's own login is hidden from it unless you give ${cloud.opening}. The model's commands can then read it too.`;
    return { notes: [note] };
  }

  const key = KEYS.find((name) => process.env[name]?.trim());
  const paysByKey = (source: string, more = ""): Account => ({
    notes: [`The key in ${source} pays for Claude Code, by the token.${more}`],
  });
  if (KEY_IN_SETTINGS.test(own)) return paysByKey("its own settings.json");
  if (agent_billing === "key") {
    if (!key) throw new UsageError("--agent-billing key needs a key: export ANTHROPIC_API_KEY=YOUR_KEY");
    return paysByKey(key);
  }
  // A key for a gateway was set on purpose, and a subscription's token should not go there.
  if (key && hasGateway() && agent_billing === undefined)
    return paysByKey(key, " It goes to ANTHROPIC_BASE_URL.");

  const login = await subscriptionLogin();
  if (!login && agent_billing === "subscription")
    throw new UsageError("Claude Code is not signed in to a subscription. Type: claude, and then /login");
  if (!login)
    return key
      ? paysByKey(key, " It is not signed in to a subscription.")
      : { notes: ["Claude Code's own login pays for it. Neither a subscription nor a key was found."] };
  const unused = key ? ` ${key} is kept from it: to pay with that, add --agent-billing key.` : "";
  const account = {
    notes: [`Your subscription pays for Claude Code.${unused}`],
    isSubscription: true,
    withheld: KEYS,
  };
  if (login !== "keychain") return account;
  const keychain =
    "Its login is in the Keychain, whose files it may change in order to refresh it. To keep them out of reach, type claude setup-token and export CLAUDE_CODE_OAUTH_TOKEN.";
  return {
    ...account,
    notes: [...account.notes, keychain],
    writable: [join(homedir(), "Library/Keychains")],
  };
}

function hasGateway(): boolean {
  const url = process.env.ANTHROPIC_BASE_URL ?? "";
  return URL.canParse(url) && new URL(url).hostname !== "api.anthropic.com" && !isLoopback(new URL(url));
}

async function subscriptionLogin(): Promise<"variable" | "keychain" | "file" | undefined> {
  if (process.env.CLAUDE_CODE_OAUTH_TOKEN?.trim()) return "variable";
  if (process.platform === "darwin") {
    // Without -w it prints no secret, and so asks the user nothing.
    const found = await execa("security", ["find-generic-password", "-s", "Claude Code-credentials"], {
      reject: false,
      stdio: "ignore",
    });
    if (!found.failed) return "keychain";
  }
  return /"claudeAiOauth":\s*\{/.test(textOf(join(claudeFolder(), ".credentials.json"))) ? "file" : undefined;
}
