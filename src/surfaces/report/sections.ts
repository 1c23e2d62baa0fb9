import { attemptWords } from "../../schema/attempt-wording.ts";
import { Phase } from "../../schema/events/lifecycle.ts";
import type { ItemStatus } from "../../schema/events/pursuit.ts";
import { groundsOf, whatHappenedTo } from "../../schema/test-change-wording.ts";
import { budgetText } from "../../schema/wording.ts";
import { formatCount, formatDuration, oneLine, plural, someOf } from "../../util/format.ts";
import type { Tone } from "../text/line.ts";
import { type Block, code, list, note, paragraph, type Section, sentence, table, toned } from "./blocks.ts";
import { checks, proof } from "./evidence.ts";
import { costText, titleOf } from "./headline.ts";
import type { Report } from "./report.ts";
import { requirements, reviews } from "./review.ts";
import type { Share } from "./spending.ts";

const MOST_QUOTED = 3000;
const ITEM_TONES: Record<ItemStatus, Tone> = {
  proven: "good",
  unverified: "warning",
  parked: "warning",
  doing: "plain",
  todo: "quiet",
};

/** What a report says below its headline, most urgent first. A section with nothing to say is left out. */
export function sectionsOf(report: Report): Required<Section>[] {
  const sections: [id: string, title: string, Block[]][] = [
    ["open-questions", "Open questions", questions(report)],
    ["attempts", "Attempts", attempts(report)],
    ["requirements", "Requirements", requirements(report)],
    ["checklist", "Checklist", checklist(report)],
    ["checks", "Checks", checks(report)],
    ["proof", "Proof", proof(report)],
    ["review", "Review", reviews(report)],
    ["changes-to-tests", "Changes to tests", [...testChanges(report), ...testsPutBack(report)]],
    ["what-changed", "What changed", changes(report)],
    ["rolled-back", "Rolled back", rollbacks(report)],
    ["protected-files", "Attempts on protected files", protectedEdits(report)],
    ["refused-calls", "Refused calls", refusals(report)],
    ["warnings", "Warnings", list(report.warnings.map((warning) => oneLine(warning, 400)))],
    ["time-and-cost", "Time and cost", spending(report)],
    ["last-words", "The model's own words", lastWords(report)],
    ["objective", report.kind === "goal" ? "The goal in full" : "The task in full", objective(report)],
  ];
  return sections.flatMap(([id, title, blocks]) => (blocks.length > 0 ? { id, title, blocks } : []));
}

function attempts({ attempts, run }: Report): Block[] {
  const rows = attempts.map((one) => {
    const { worker, outcome, spent, score } = attemptWords(one);
    const tone = one.status === "proven" ? "good" : one.kept ? "strong" : "plain";
    return [`${one.attempt}`, worker, toned(outcome, tone), score, spent];
  });
  const kept = attempts.find(({ kept }) => kept);
  return [
    ...table(["No.", "Worker", "Outcome", "Checks", "Spent"], rows),
    ...(kept
      ? [
          note(
            `The changes, checks and rounds below are attempt ${kept.attempt}'s, and the cost is that of all. For another's files: `,
            code(`untildone restore ${run} --to attempt-N`),
          ),
        ]
      : []),
  ];
}

function questions({ questions }: Report): Block[] {
  return list(
    questions.map(({ by, about, text, answer }) => [
      ...(about ? [toned(oneLine(about), "strong"), " – "] : []),
      by === "model" ? `The model asks: “${oneLine(text, 1000)}”` : oneLine(text, 1000),
      ...(answer ? [". To allow it: ", code(answer)] : []),
    ]),
  );
}

export function checklist({ items }: Report): Block[] {
  const rows = items.map(({ text, status, rounds, checks }, index) => [
    `${index + 1}`,
    oneLine(text, 160),
    toned(status, ITEM_TONES[status]),
    checks.length > 0 ? code(someOf(checks, 2)) : "–",
    `${rounds}`,
  ]);
  const isAnyParked = items.some(({ status }) => status === "parked");
  return [
    ...table(["No.", "Item", "Status", "Check", "Rounds"], rows, { figures: ["Rounds"], most: Infinity }),
    ...(isAnyParked ? [note("The changes made for a parked item were rolled back.")] : []),
  ];
}

function changes({ files, commits, users_files, status }: Report): Block[] {
  if (!files) return [note("The snapshots can no longer be read, so the changes cannot be shown.")];
  const rows = files.map(({ path, status, added, removed }) => [
    code(path),
    status,
    added + removed > 0 ? [toned(`+${added}`, "good"), " ", toned(`−${removed}`, "bad")] : "–",
  ]);
  const subjects = commits.map(({ commit, subject }) => [code(commit.slice(0, 10)), ` ${subject}`]);
  const isUnfinished = ["running", "waiting", "crashed"].includes(status);
  return [
    ...(rows.length > 0
      ? table(["File", "Change", "Lines"], rows, { figures: ["Lines"] })
      : [paragraph("No file has changed.")]),
    ...(isUnfinished ? [note("This is as of the newest snapshot. Later edits are not counted.")] : []),
    ...(users_files.length > 0 ? [note(`Changed by the user during the run: ${someOf(users_files)}`)] : []),
    ...(commits.length > 0
      ? [
          {
            kind: "folded",
            summary: plural(commits.length, "commit"),
            isOpen: false,
            blocks: list(subjects),
          } as const,
        ]
      : []),
  ];
}

export function testChanges({ test_changes, removed_tests }: Report): Block[] {
  const rows = test_changes.map((change) => [code(change.path), whatHappenedTo(change), groundsOf(change)]);
  const gone = `Gone with the source that they were made from: ${someOf(removed_tests, 50)}`;
  return [
    ...table(["File", "Change", "Why it stays"], rows, { most: Infinity }),
    ...(removed_tests.length > 0 ? [note(gone)] : []),
  ];
}

function testsPutBack({ tests_put_back, run }: Report): Block[] {
  return list(
    tests_put_back.map(({ path, reason, saved }) => [
      code(path),
      ` was put back. ${reason && `${oneLine(reason, 400)} `}To get the change: `,
      code(`untildone restore ${run} --to ${saved.slice(0, 10)}`),
    ]),
  );
}

function rollbacks({ rollbacks }: Report): Block[] {
  const rows = rollbacks
    .toReversed()
    .map(({ after, to, reason }) => [`${after}`, to === 0 ? "start" : `${to}`, oneLine(reason, 600)]);
  return table(["Round", "Back to", "Why"], rows, { most: 10 });
}

function protectedEdits(report: Report): Block[] {
  const often = (what: string, times: number): string[] =>
    times === 0 ? [] : [`${what} ${times === 1 ? "once" : `${times} times`}`];
  const rows = report.protected.map(({ path, refused, put_back, why }) => [
    code(path),
    [
      [...often("refused", refused), ...often("put back", put_back)].join(", "),
      why ? ` (${oneLine(why, 200)})` : "",
    ],
  ]);
  return table(["File", "What came of it"], rows);
}

function refusals({ refusals, refused_calls, run }: Report): Block[] {
  const earlier = refused_calls - refusals.reduce((sum, { times }) => sum + times, 0);
  const items = refusals.map(({ name, summary, reason, remedy, times, answer }) => [
    code(`${name} ${oneLine(summary, 200)}`),
    " – ",
    ...sentence(oneLine(reason, 400)),
    times > 1 ? ` It was tried ${times} times.` : "",
    answer ? ` You have ${answer} it since.` : "",
    ...(remedy ? [" To allow it: ", code(remedy)] : []),
  ]);
  return [
    ...list(items),
    ...(earlier > 0 ? [note(`And ${plural(earlier, "earlier call")}: `, code(`untildone log ${run}`))] : []),
  ];
}

function spending({ phases, spent, budget, price_notes }: Report): Block[] {
  const cells = (share: Share): string[] => [
    formatDuration(share.seconds),
    share.tokens > 0 ? formatCount(share.tokens) : "–",
    share.input_tokens > 0 ? `${Math.round((100 * share.cached_tokens) / share.input_tokens)}%` : "–",
    costText(share, spent.estimated),
  ];
  const rows = [...Phase.options, "waiting" as const].flatMap((phase) => {
    const share = phases[phase];
    return share && share.seconds + share.tokens > 0 ? [[phase, ...cells(share)]] : [];
  });
  const total = ["total", ...cells(spent)].map((cell) => toned(cell, "strong"));
  const figures = ["Time", "Tokens", "Cached", "Cost"];
  const notes = [
    "Cached is the share of input that the provider served from its cache.",
    spent.estimated && "Some requests went uncounted or unpriced, so tokens and cost are estimates.",
    spent.cost === null && spent.tokens > 0 && "The model's price is not known.",
    budgetText(budget) && `Budget: ${budgetText(budget)}.`,
  ];
  return [
    ...table(["Phase", ...figures], [...rows, total], { figures }),
    note(notes.filter(Boolean).join(" ")),
    ...price_notes.map((text) => note(text)),
  ];
}

function lastWords({ model_said }: Report): Block[] {
  return model_said ? [note("Its last reply, which nothing has checked:"), ...quoted(model_said)] : [];
}

function objective(report: Report): Block[] {
  const text = report.objective.trim();
  return text === "" || text === titleOf(report) || report.items.length > 0 ? [] : quoted(text);
}

export function quoted(text: string): Block[] {
  const over = text.length - MOST_QUOTED;
  const cut =
    over > 0 ? [note(`And ${plural(over, "more character")}, which `, code("report --json"), " holds.")] : [];
  return [{ kind: "quote", text: text.slice(0, MOST_QUOTED) }, ...cut];
}
