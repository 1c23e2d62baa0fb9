import {
  availableWorkers,
  missingKeys,
  modelsOffered,
  type SettingChange,
} from "../../../client/project/settings.ts";
import { KNOWN_AGENTS } from "../../../schema/settings/agent.ts";
import { modelSettings } from "../../../schema/settings/model.ts";
import { codeOf, messageOf } from "../../../util/errors.ts";
import { validate } from "../../../util/validate.ts";
import type { Screen } from "../screen.tsx";
import { askChoice, askName, askText, demand, whileWaiting } from "./ask.ts";
import { askKeys } from "./keys.ts";

const OWN_SERVER = "another server";
/** Stands for the name that is yet to be chosen, where only its server matters. */
const ANY_MODEL = "any";

/** The environment says what is ready. Only the server that the user chooses is asked anything. */
export async function workerOfChoice(screen: Screen, workspace: string): Promise<SettingChange[]> {
  const available = await availableWorkers();
  const presets = Object.entries(available.presets).map(([label, { local, baseUrl, keyVariable }]) => {
    const isReady = !local && Boolean(process.env[keyVariable]);
    const note = local ? `on this machine, at ${baseUrl}` : isReady ? `${keyVariable} is set` : "needs a key";
    return { label, note, isReady };
  });
  const agents = available.agents.map((label) => ({
    label,
    note: `${KNOWN_AGENTS[label]} is installed: let it work, on its own login`,
  }));
  const { label: provider } = await askChoice(screen, "Choose a model. Where does it run?", [
    ...available.providers.map((label) => ({ label, note: "from your settings" })),
    ...presets.filter(({ isReady }) => isReady),
    ...agents,
    ...presets.filter(({ isReady }) => !isReady),
    { label: OWN_SERVER, note: "any that speaks OpenAI's chat API" },
  ]);
  if (agents.some(({ label }) => label === provider))
    return [
      [["agent"], provider],
      [["model"], undefined],
    ];
  if (provider === OWN_SERVER) return modelOfOwnServer(screen);
  const settings = { model: `${provider}/${ANY_MODEL}` };
  const { variables } = await missingKeys(workspace, settings);
  if (!(await askKeys(screen, provider, variables, true))) return workerOfChoice(screen, workspace);
  const name = await askModel(screen, provider, modelsOffered(settings));
  const isWhole = name.startsWith(`${provider}/`) && provider !== "openrouter";
  return [[["model"], isWhole ? name : `${provider}/${name}`]];
}

/** Saved as a provider, since a `base_url` would also catch every later `--model`. */
async function modelOfOwnServer(screen: Screen): Promise<SettingChange[]> {
  const url = await askText(screen, {
    title: "What is the server's address?",
    hint: "Such as http://localhost:1234/v1",
    check: (answer) => validate(modelSettings.base_url, answer, () => "The address"),
  });
  const { host } = new URL(url);
  const name = await askModel(
    screen,
    host,
    modelsOffered({ model: ANY_MODEL, base_url: url }, { withoutKey: true }),
  );
  const variable = await askText(screen, {
    title: "Which environment variable holds its key?",
    hint: "The variable's name, such as MY_API_KEY. Enter if it needs no key.",
    check: (answer) =>
      demand(/^([A-Z_][A-Z\d_]*)?$/.test(answer), "Give a name in capitals, not the key itself."),
  });
  const provider = host.replace(/\W+/g, "-");
  const key: SettingChange[] = variable ? [[["providers", provider, "key_variable"], variable]] : [];
  return [[["model"], `${provider}/${name}`], [["providers", provider, "base_url"], url], ...key];
}

/** For a server that a flag or the environment names. The name means nothing without it. */
export async function modelAt(screen: Screen, url: string): Promise<SettingChange[]> {
  return [
    [
      ["model"],
      await askModel(screen, new URL(url).host, modelsOffered({ model: ANY_MODEL, base_url: url })),
    ],
    [["base_url"], url],
  ];
}

async function askModel(screen: Screen, where: string, offered: Promise<string[]>): Promise<string> {
  const title = `Which model at ${where}?`;
  const names = await whileWaiting(
    screen,
    `Asking ${where} for its models…`,
    offered.catch((error) => codeOf(error) ?? messageOf(error)),
  );
  if (Array.isArray(names) && names.length > 0) return askName(screen, title, names);
  return askText(screen, {
    title,
    hint: `It listed none${Array.isArray(names) ? "" : ` (${names})`}, so type the name. It must be able to call tools.`,
    check: (answer) => demand(/^\S+$/.test(answer), "Type the model's name, with no spaces."),
  });
}
