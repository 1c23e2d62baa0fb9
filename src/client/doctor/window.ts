import type { Model } from "../../model/model.ts";
import { formatCount } from "../../util/format.ts";
import type { Finding } from "./probe.ts";

export function windowFinding({ window: { tokens, source }, mayTruncate }: Model): Finding {
  const size = `${formatCount(tokens)} tokens`;
  if (source !== "assumed") return { name: "window", status: "ok", detail: `${size}, from the ${source}` };
  const risk = mayTruncate
    ? "Some servers, such as Ollama, drop what does not fit without saying so."
    : "A run learns of a smaller one when it overflows.";
  return {
    name: "window",
    status: "warning",
    detail: `Not known, so ${size} are assumed. ${risk} Give it with --context-window.`,
  };
}
