import type { Finding } from "../../schema/fold/review.ts";
import { oneLine } from "../../util/format.ts";
import { type Block, code, list, note, type Text, table, toned } from "./blocks.ts";
import type { Report } from "./report.ts";

export function requirements({ review }: Report): Block[] {
  const rows = review.requirements.map(({ text, check, test, status }): Text[] => [
    text,
    check === undefined
      ? toned("not shown", "warning")
      : [
          status === "shown" ? toned("✓", "good") : toned("✗", "bad"),
          " ",
          code(check),
          ...(test ? [": ", code(oneLine(test, 120))] : []),
        ],
  ]);
  if (rows.length === 0) return [];
  return [
    ...table(["Requirement", "Shown by"], rows, { most: Infinity }),
    note("A reviewer matched these with the checks. The results are untildone's own."),
  ];
}

export function reviews({ review: { findings, notes } }: Report): Block[] {
  const items = findings.map((finding): Text => [code(finding.name), storyOf(finding)]);
  return [
    ...list(items),
    ...(notes.length > 0 ? [note("The reviewer's notes, which no command shows:")] : []),
    ...notes.map((text): Block => ({ kind: "quote", text })),
  ];
}

function storyOf({ reason, dispute, status, withdrawal }: Finding): string {
  const quoted = (words: string): string => `“${oneLine(words, 400)}”`;
  return [
    reason ? ` was a finding: ${quoted(reason)}` : " was a finding.",
    dispute && `The model disputed it: ${quoted(dispute)}`,
    status === "upheld" && "A review upheld it.",
    withdrawal &&
      (withdrawal.by === "user" ? "You overruled it." : `A review withdrew it: ${quoted(withdrawal.reason)}`),
  ]
    .filter(Boolean)
    .join(" ");
}
