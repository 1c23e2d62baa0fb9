import type { EventOf, RunEvent } from "../../schema/events/event.ts";
import { oneLine, plural, someOf } from "../../util/format.ts";
import { type Line, line } from "./line.ts";

export function narrateReview(event: RunEvent): Line[] {
  switch (event.type) {
    case "review.started":
      return [line(titleOf(event), "strong")];
    case "findings.added":
      return [
        ...event.checks.map(({ run }) => line(`  Finding: ${oneLine(run ?? "", 200)}`, "warning")),
        ...(event.files.length > 0 ? [line(`  In: ${someOf(event.files)}`)] : []),
        ...(event.reason ? [line(`  The reviewer's reason: ${oneLine(event.reason, 200)}`)] : []),
      ];
    case "finding.withdrawn":
      return [line(`  Withdrawn: ${oneLine(event.name)}. ${oneLine(event.reason, 200)}`)];
    case "review.finished":
      return [
        event.upheld.length > 0 && line(`  Upheld: ${someOf(event.upheld)}`, "warning"),
        event.end === "step-limit" && line("  The reviewer ran out of steps.", "warning"),
        event.seeks_findings &&
          (event.found.length > 0
            ? line(`  ${plural(event.found.length, "finding")}, so the work goes on.`, "warning")
            : line("  No findings.", "good")),
      ].filter((told) => told !== false);
    default:
      return [];
  }
}

function titleOf({ seeks_findings, disputed }: EventOf<"review.started">): string {
  if (seeks_findings) return "Review";
  return disputed.length > 0 ? "Review of a dispute" : "Review of the changes to tests";
}
