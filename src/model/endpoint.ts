import { installedAgents } from "../process/installed-agents.ts";
import type { Effort, ModelFileSettings, ProviderSpec, Wire } from "../schema/settings/model.ts";
import type { Settings } from "../schema/settings/schema.ts";
import { UsageError } from "../util/errors.ts";
import { HEADER_VARIABLE, PRESET_KEYS } from "../util/key-variables.ts";
import { suggest } from "../util/suggest.ts";
import {
  BUDGETED_CLAUDE,
  CLAUDE,
  type Dialect,
  PLAIN_DIALECT,
  PRESETS,
  type Preset,
  UNTHINKING_CLAUDE,
} from "./presets.ts";

/** Where one model is, and how it is spoken to. */
export interface Endpoint {
  /** As the user typed it, and as the server knows it. */
  name: string;
  id: string;
  baseUrl: string;
  wire: Wire;
  dialect: Dialect;
  /** The preset that the server is, or else the one whose model it serves. */
  preset: Preset | undefined;
  keyVariable: string | undefined;
  keyRequired: boolean;
  /** As the settings give them, with the names of variables still in them. */
  headers: Record<string, string>;
  body: Record<string, unknown>;
  /** As the user chose it. `default` asks a model that reasons only when asked to do so, at no particular level. */
  effort: Effort | "default" | undefined;
  window: number | undefined;
  idleSeconds: number;
}

export interface Endpoints {
  main: Endpoint;
  fallback?: Endpoint;
  escalation?: Endpoint;
}

const HOSTED_IDLE_SECONDS = 10 * 60;
const LOCAL_IDLE_SECONDS = 30 * 60;

/**
 * The endpoint of each model in the settings. `base_url`, `wire` and `context_window` describe the main
 * model: another model shares its server only if it names no provider of its own.
 */
export function locate(settings: Settings, files: ModelFileSettings): Endpoints {
  const { model, base_url, wire, context_window, fallback_model, escalate_model, ...shared } = settings;
  if (model === undefined) {
    const agents = installedAgents().map((agent) => `--agent ${agent}`);
    const offer =
      agents.length > 0 ? ` Or hand the work to an agent that is installed: ${agents.join(" or ")}` : "";
    throw new UsageError(`No model is set: pass --model PROVIDER/NAME, or set UNTILDONE_MODEL.${offer}`);
  }
  const other = (name: string | undefined): Endpoint | undefined => {
    if (name === undefined) return undefined;
    return endpointOf(name, namesProvider(name, files) ? shared : { ...shared, base_url, wire }, files);
  };
  return {
    main: endpointOf(model, settings, files),
    fallback: other(fallback_model),
    escalation: other(escalate_model),
  };
}

export function namesProvider(name: string, files: ModelFileSettings): boolean {
  return providerNames(files).some((provider) => name.startsWith(`${provider}/`));
}

/** The variables that must be set for a request to go out. */
export function neededVariables({ keyVariable, keyRequired, headers }: Endpoint): string[] {
  const inHeaders = [...Object.values(headers).join("\n").matchAll(HEADER_VARIABLE)];
  return [...(keyRequired && keyVariable ? [keyVariable] : []), ...inHeaders.map(([, name = ""]) => name)];
}

function endpointOf(name: string, settings: Settings, files: ModelFileSettings): Endpoint {
  const { id, spec, named } =
    settings.base_url === undefined
      ? providerOf(name, files)
      : { id: name, spec: { base_url: settings.base_url }, named: undefined };
  const baseUrl = spec.base_url.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages)$/, "");
  const server = named ?? presetAt(baseUrl);
  const preset = server ?? Object.values(PRESETS).find(({ family }) => family?.test(id));
  const isHosted = server !== undefined && !server.local;
  const wire = settings.wire ?? spec.wire ?? named?.wire ?? "chat";
  const claude = CLAUDE.test(id) &&
    !preset?.local && { needsCacheMarks: true, signsPrefix: !BUDGETED_CLAUDE.test(id) };
  return {
    name,
    id,
    baseUrl,
    wire,
    dialect: { ...PLAIN_DIALECT, mayTruncate: !preset, ...preset?.dialect, ...claude },
    preset,
    keyVariable: settings.base_url ? PRESET_KEYS.openai : (spec.key_variable ?? named?.keyVariable),
    keyRequired: spec.key_variable !== undefined || (named !== undefined && !named.local),
    headers: spec.headers ?? {},
    body: spec.body ?? {},
    effort: settings.effort ?? (reasonsOnRequest(id, wire, preset) ? "default" : undefined),
    window: settings.context_window ?? spec.context_window,
    idleSeconds: settings.idle_timeout ?? (isHosted ? HOSTED_IDLE_SECONDS : LOCAL_IDLE_SECONDS),
  };
}

/** Other models that can reason do so unasked. OpenAI's refuse it beside tools on the chat wire. */
function reasonsOnRequest(id: string, wire: Wire, preset: Preset | undefined): boolean {
  if (CLAUDE.test(id))
    return !UNTHINKING_CLAUDE.test(id) && (wire === "anthropic" || !!preset?.translatesEffort);
  return /(^|\/)gpt-[5-9](?!.*-(pro|chat))/.test(id) && (wire === "responses" || !!preset?.translatesEffort);
}

function providerOf(
  name: string,
  files: ModelFileSettings,
): { id: string; spec: ProviderSpec & { base_url: string }; named: Preset | undefined } {
  const [, provider = "", id = ""] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  if (!id || !namesProvider(name, files)) throw unknownProvider(name, provider, files);
  const named = Object.entries(PRESETS).find(([key]) => key === provider)?.[1];
  const spec = files.providers?.[provider];
  const base_url = spec?.base_url ?? named?.baseUrl;
  if (!base_url) throw new UsageError(`The provider "${provider}" needs a base_url in your settings.`);
  return { id, spec: { ...spec, base_url }, named };
}

function unknownProvider(name: string, provider: string, files: ModelFileSettings): UsageError {
  const maker = Object.entries(PRESETS).find(([, { family }]) => family?.test(name))?.[0];
  const known = providerNames(files);
  const mistake = provider
    ? `There is no provider "${provider}". ${suggest(provider, known)}`
    : `The model "${name}" needs a provider: ${maker ? `${maker}/${name}` : `PROVIDER/NAME, with one of ${known.join(", ")}`}.`;
  return new UsageError(`${mistake} For a server of your own, add --base-url URL.`);
}

function providerNames({ providers = {} }: ModelFileSettings): string[] {
  return [...new Set([...Object.keys(PRESETS), ...Object.keys(providers)])];
}

function presetAt(url: string): Preset | undefined {
  const { host } = new URL(url);
  return Object.values(PRESETS).find(({ baseUrl, local }) => !local && new URL(baseUrl).host === host);
}
