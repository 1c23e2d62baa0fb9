import type { EventOf, RunEvent } from "../../schema/events/event.ts";
import type { RequirementRow } from "../../schema/review-record.ts";
import { oneLine, plural, someOf } from "../../util/format.ts";
import { type Line, line, type Tone } from "./line.ts";

const WIDEST_COLUMN = 48;
const MARKS: Record<RequirementRow["status"], [string, Tone]> = {
  shown: ["✓", "good"],
  failing: ["✗", "bad"],
  "not shown": ["?", "warning"],
};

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

/** The table with which an ending opens. The results of the checks follow it. */
export function requirementLines(rows: readonly RequirementRow[]): Line[] {
  if (rows.length === 0) return [];
  const width = Math.min(Math.max(...rows.map(({ text }) => oneLine(text, 200).length)), WIDEST_COLUMN);
  const lines = rows.map(({ text, check = "not shown", test, status }) => {
    const [mark, tone] = MARKS[status];
    return line(
      `  ${mark} ${oneLine(text, 200).padEnd(width)}  → ${oneLine(test ? `${check}: ${test}` : check)}`,
      tone,
    );
  });
  return [line("Requirements, and the checks that show them"), ...lines, line("Checks")];
}

function titleOf({ seeks_findings, disputed }: EventOf<"review.started">): string {
  if (seeks_findings) return "Review";
  return disputed.length > 0 ? "Review of a dispute" : "Review of the changes to tests";
}
