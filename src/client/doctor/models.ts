import { modelAt } from "../../model/choose.ts";
import { type Endpoint, locate } from "../../model/endpoint.ts";
import type { Model } from "../../model/model.ts";
import { userSettings } from "../../store/settings/load.ts";
import { keyFinding } from "./key.ts";
import { priceFinding } from "./price.ts";
import { type Finding, orProblem, type Probe } from "./probe.ts";
import { trialFinding } from "./trial.ts";
import { windowFinding } from "./window.ts";

const ASPECTS: ((model: Model, endpoint: Endpoint) => Finding | Promise<Finding>)[] = [
  keyFinding,
  trialFinding,
  windowFinding,
  priceFinding,
];

/** Each model that the settings name. A fallback that does not work is best found before it is needed. */
export const modelsProbe: Probe = async ({ workspace, settings }) => {
  if (settings.agent !== undefined) return [];
  const files = await userSettings(workspace);
  const look = (endpoint: Endpoint): Promise<Finding[]> =>
    orProblem("key", async () => {
      const model = await modelAt(endpoint, files);
      return Promise.all(ASPECTS.map((aspect) => aspect(model, endpoint)));
    });
  return orProblem("model", async () => {
    const { main, fallback, escalation } = locate(settings, files);
    return (
      await Promise.all([main, fallback, escalation].filter((one) => one !== undefined).map(look))
    ).flat();
  });
};
