import { logId } from "../process/services.ts";
import type { Goal } from "../schema/goal/goal.ts";
import { RESTART_SERVICES } from "../tools/bash.ts";
import { section } from "./template.ts";

/** What the model must know of the goal's services. Empty if there are none. */
export function servicesText({ services = [] }: Goal): string {
  if (services.length === 0) return "";
  const lines = services.map(
    (service) => `- ${service.name}: \`${service.run}\`. Its log is output:${logId(service)}.`,
  );
  return section(
    "Services",
    `These are running whenever your commands or the checks do, so do not start them yourself. They are started afresh before the checks. To have them load your changes sooner, run \`${RESTART_SERVICES}\` in bash. Add -previous to a log's ID for the start before.\n${lines.join("\n")}`,
  );
}
