import { oneLine, plural, someOf } from "../../util/format.ts";
import { type Block, code, list, note, paragraph, type Text, table, toned } from "./blocks.ts";
import type { Report, Result } from "./report.ts";

const ORIGINS = { user: "", project: " (found in the project)", model: " (drafted by the model)" };
const TEST_GROUPS = [
  ["broken", "passed at the start and now failing"],
  ["missing", "vanished or skipped"],
  ["failing", "still failing"],
  ["fixed", "fixed"],
  ["added", "passing, and not seen at the start"],
] as const;

export function checks({ checks, tests, flaky, stale, drafts, edits, objection, review }: Report): Block[] {
  const failingFirst = checks.toSorted(
    (a, b) => Number(a.after?.passed ?? false) - Number(b.after?.passed ?? false),
  );
  const isFinding = (name: string): boolean => review.findings.some((finding) => finding.name === name);
  const rows = failingFirst.map(({ name, command, by, hidden, before, after }) => [
    [
      code(name),
      ...(command && command !== name ? [" runs ", code(oneLine(command, 120))] : []),
      toned(hidden ? " (hidden)" : isFinding(name) ? " (a finding)" : ORIGINS[by], "quiet"),
    ],
    resultText(before),
    resultText(after),
  ]);
  const group = (ids: string[], what: string, isBad: boolean): Block[] => {
    const blocks = list(ids.map((id) => code(oneLine(id, 160))));
    const summary = `${plural(ids.length, "test")} ${what}`;
    return ids.length > 0 ? [{ kind: "folded", summary, isOpen: isBad && ids.length <= 10, blocks }] : [];
  };
  const warnings = [
    stale && "The files have changed since the checks last ran.",
    objection !== null && `A hook objects to calling it done: ${oneLine(objection, 300)}`,
    edits > 0 &&
      `The goal was edited ${edits === 1 ? "once" : `${edits} times`}. These are its checks as it now stands, each beside its own first result.`,
  ];
  return [
    ...table(["Check", "Before", "After"], rows),
    ...warnings.flatMap((warning) => (warning ? paragraph(toned(warning, "warning")) : [])),
    ...(drafts.files.length > 0
      ? [paragraph("The model wrote these files for its checks: ", code(someOf(drafts.files, 10)))]
      : []),
    ...list(
      drafts.revisions.map(
        (reason) => `The model revised its checks, and says why: “${oneLine(reason, 300)}”`,
      ),
      5,
    ),
    ...TEST_GROUPS.flatMap(([key, what]) =>
      group(tests?.[key] ?? [], what, key !== "fixed" && key !== "added"),
    ),
    ...group(flaky, "found flaky", true),
    ...(tests === null ? [note("The results of single tests are no longer stored.")] : []),
  ];
}

export function proof({ kind, proof, run, undone }: Report): Block[] {
  if (kind === "conversation") return [paragraph("None. A conversation has no checks.")];
  if (!proof) return [paragraph("The goal has not been proven.")];
  if (undone) return [paragraph("The goal was proven, but for files that have been undone since.")];
  const where = proof.where === "in place" ? "in place" : "in a fresh copy of the files";
  return [
    paragraph(
      `untildone ran every check ${where}, and all passed. To repeat that: `,
      code(`untildone recheck ${run}`),
    ),
    paragraph(
      proof.caveats.length > 0
        ? toned("Before you rely on it:", "warning")
        : "It found no weakness in this proof.",
    ),
    ...list(proof.caveats.map((caveat) => oneLine(caveat, 500))),
  ];
}

function resultText(result: Result | null): Text {
  if (!result || result.hidden === "waiting") return toned("not run", "quiet");
  return [result.passed ? toned("✓", "good") : toned("✗", "bad"), ` ${oneLine(result.summary, 200)}`];
}
