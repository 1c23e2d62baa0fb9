// The reviewer's part: what it is shown of the changed tests, and what its tool does.

import { isAbsolute, posix, relative } from "node:path";
import rulingPrompt from "../../agent/prompts/review-ruling.md";
import { fill } from "../../agent/template.ts";
import { matcher } from "../../checks/protection/protection.ts";
import type { Recorder, RunState } from "../../schema/fold/state.ts";
import type { Allowance } from "../../tools/review-tools.ts";
import { someOf } from "../../util/format.ts";

export function rulingText({ rulingRequest }: RunState, paths: readonly string[]): string {
  const changes = rulingRequest?.changes.filter(({ path }) => paths.includes(path)) ?? [];
  if (changes.length === 0) return "";
  return fill(rulingPrompt, {
    changes: changes
      .map(({ path, what, to, why }) => `- ${path} (${to ? `renamed to ${to}` : what}): ${why}`)
      .join("\n"),
    effects:
      rulingRequest?.effects.map((text) => `- ${text}`).join("\n") || "- They all pass, and none has gone.",
  });
}

/** A path may be a folder, a glob, the new name of a renamed file, or lie in the reviewer's `copy`. */
export function allowChanges(recorder: Recorder, { paths, reason }: Allowance, copy: string): string {
  const { review, rulingRequest } = recorder.state;
  const open = rulingRequest?.changes.filter(({ path }) => review?.rules_on.includes(path)) ?? [];
  const covers = (given: string) => {
    const matches = matcher([isAbsolute(given) ? relative(copy, given) : posix.normalize(given)]);
    return open.filter(({ path, to }) => matches(path) || (to !== undefined && matches(to)));
  };
  const allowed = [...new Set(paths.flatMap(covers).map(({ path }) => path))];
  const idle = paths.filter((given) => covers(given).length === 0);
  if (allowed.length > 0) recorder.record({ type: "changes.allowed", paths: allowed, reason });
  return [
    allowed.length > 0 ? `Allowed: ${someOf(allowed, 20)}.` : "Nothing was allowed.",
    ...(idle.length > 0 ? [`No change to these waits for your ruling: ${someOf(idle, 20)}.`] : []),
  ].join(" ");
}
