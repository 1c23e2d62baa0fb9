import type { BranchFacts, PullRequest } from "../../client/delivery/pull-request.ts";
import { openPullRequest } from "../../client/delivery/pull-request.ts";
import { status } from "../../client/index.ts";
import { publicRedactorFor } from "../../client/stored/redact.ts";
import { oneLine, plural, someOf } from "../../util/format.ts";
import { plain } from "../text/plain.ts";
import { type Block, code, list, note, paragraph, type Section, table, toned } from "./blocks.ts";
import { checks } from "./evidence.ts";
import { gather } from "./gather.ts";
import { bylineOf, figuresOf } from "./headline.ts";
import { markdownOfSections } from "./markdown.ts";
import type { Report } from "./report.ts";
import { requirements, reviews } from "./review.ts";
import { checklist, quoted, testChanges } from "./sections.ts";
import { cleaned } from "./stored.ts";

/** GitHub refuses a body of more than 65,536 characters. */
const LONGEST = 60_000;

/** Opens or updates the run's pull request, with its evidence as the body. */
export function publish(
  run: string,
  options: { draft?: boolean; onWarning(message: string): void },
): Promise<PullRequest> {
  return openPullRequest(run, { ...options, describe: (facts) => describe(run, facts) });
}

async function describe(run: string, facts: BranchFacts): Promise<string> {
  const { state } = status(run);
  const [{ report }, redact] = await Promise.all([gather(run), publicRedactorFor(state)]);
  const clean = (text: string): string => plain(redact(text));
  const issue = state.goal?.issue?.replace(`${facts.repository}/issues/`, "#");
  return bodyOf(cleaned(withoutHiddenChecks(report), clean), cleaned(facts, clean), issue);
}

/** `issue` is our own link to it. In all other text, a mention or a reference is made inert. */
export function bodyOf(report: Report, facts: BranchFacts, issue?: string): string {
  const cost = figuresOf(report).filter(({ label }) => label === "Time" || label === "Cost");
  const sections: Section[] = [
    { title: facts.proof?.passed ? "Proof" : "Not ready", blocks: standing(report, facts) },
    { title: "Objective", blocks: quoted(report.objective.trim()) },
    { title: "Requirements", blocks: requirements(report) },
    { title: "Checklist", blocks: checklist(report) },
    { title: "Checks", blocks: checks(report) },
    { title: "Changes to tests", blocks: testChanges(report) },
    { title: "Review", blocks: reviews(report) },
  ];
  const closing: Section[] = [
    { title: "Cost", blocks: list(cost.map(({ label, value, detail }) => `${label}: ${value} (${detail})`)) },
    {
      title: "How to recheck",
      blocks: [...recheck(report, facts), note(`${bylineOf(report)}. Made by untildone.`)],
    },
  ];
  const [evidence, end] = [markdownOfSections(sections), markdownOfSections(closing)];
  const room = LONGEST - end.length;
  const fitted =
    evidence.length <= room
      ? evidence
      : `${evidence.slice(0, evidence.lastIndexOf("\n", room))}\n\nThe rest was cut, to fit.`;
  return `${[issue && `Closes ${issue}`, fitted, end].filter(Boolean).join("\n\n")}\n`;
}

function standing(report: Report, { proof, left_out }: BranchFacts): Block[] {
  const leftOut =
    left_out.length > 0
      ? [
          paragraph(
            "The run also changed these files, which are left out because they hold other work too: ",
            code(someOf(left_out, 20)),
          ),
        ]
      : [];
  if (!proof) return [...unfinished(report), ...leftOut];
  const caveats = report.proof?.caveats ?? [];
  const weaknesses =
    caveats.length > 0
      ? [
          paragraph("Before you rely on the run's proof:"),
          ...list(caveats.map((caveat) => oneLine(caveat, 500))),
        ]
      : [];
  if (proof.differing.length === 0)
    return [
      paragraph(
        `Every check passed on exactly these files, and passed again ${report.proof?.where === "in place" ? "in place" : "in a fresh copy"}.`,
      ),
      ...leftOut,
      ...weaknesses,
    ];

  // The files that differ are the user's own, so not even their names are published.
  const differs = `This branch differs in ${plural(proof.differing.length, "file")} from what the run proved, so the checks were run again on a fresh copy of the branch.`;
  const rows = proof.results
    .filter(({ hidden }) => !hidden)
    .map(({ name, passed, summary }) => [code(name), `${passed ? "✓" : "✗"} ${oneLine(summary, 200)}`]);
  return [
    paragraph(`${differs} `, toned(proof.passed ? "They all pass." : "They do not all pass.", "strong")),
    ...(proof.obstacle ? quoted(proof.obstacle) : []),
    ...table(["Check", "On this branch"], rows),
    ...leftOut,
    ...weaknesses,
  ];
}

function unfinished({ kind, status, checks, tests }: Report): Block[] {
  if (kind === "conversation")
    return [paragraph("This work comes from a conversation, so no check has been run on it.")];
  const failing = checks.filter(({ after }) => !after?.passed);
  const failingTests = [...(tests?.broken ?? []), ...(tests?.failing ?? [])];
  return [
    paragraph(
      "The run is ",
      toned(status, "strong"),
      `, not done, so this work is not proven.${failing.length > 0 ? " What still fails:" : ""}`,
    ),
    ...list([
      ...failing.map(({ name, after }) => [code(name), `: ${oneLine(after?.summary ?? "not run", 200)}`]),
      ...failingTests.map((id) => code(oneLine(id, 160))),
    ]),
  ];
}

function recheck({ run, checks, proof }: Report, { branch }: BranchFacts): Block[] {
  const commands = checks.flatMap(({ command }) => command ?? []);
  return [
    ...(commands.length > 0
      ? [paragraph("Check out ", code(branch), ", install the project's dependencies, and run:")]
      : []),
    ...list(commands.map(code), Infinity),
    ...(proof
      ? [paragraph("Where the run took place, this repeats its proof: ", code(`untildone recheck ${run}`))]
      : []),
  ];
}

function withoutHiddenChecks(report: Report): Report {
  const hidden = new Set(report.checks.filter(({ hidden }) => hidden).map(({ name }) => name));
  const { review } = report;
  return {
    ...report,
    checks: report.checks.filter(({ hidden }) => !hidden),
    review: {
      ...review,
      requirements: review.requirements.map((row) =>
        hidden.has(row.check ?? "") ? { ...row, check: "[hidden]", test: undefined } : row,
      ),
    },
  };
}
