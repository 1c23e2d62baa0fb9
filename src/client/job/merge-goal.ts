import { posix } from "node:path";
import mergePrompt from "../../agent/prompts/merge.md";
import { fill } from "../../agent/template.ts";
import type { GivenCheck } from "../../schema/goal/given-checks.ts";
import type { Goal } from "../../schema/goal/goal.ts";
import type { GoalOverrides } from "../../schema/request.ts";
import { shellWord } from "../../util/format.ts";

const NO_CONFLICTS = "no conflict markers";

/** What one side of a merge was proven by, and the way down to its folder from the merge's. */
export interface Side
  extends Partial<Pick<Goal, "setup" | "services" | "protect" | "known_flaky" | "known_failing">> {
  folder: string;
  checks: GivenCheck[];
}

export interface MergeFacts {
  job: string;
  into: string;
  objective: string;
  sides: Side[];
  /** The files that git could not merge, and those that hold conflict markers. */
  conflicts: string[];
  marked: string[];
}

/** A goal whose checks are those of every side, and which is met at once if the merge needs no work. */
export function mergeGoal({ job, into, objective, sides, conflicts, marked }: MergeFacts): {
  text: string;
  overrides: GoalOverrides;
} {
  const all = sides.map(fromAbove);
  const inherited = all.flatMap(({ checks }) => checks).filter(({ name }) => name !== NO_CONFLICTS);
  const noMarkers: GivenCheck = {
    name: NO_CONFLICTS,
    run: `! grep -Hns -E '^(<{7}|>{7}) ' -- ${marked.map(shellWord).join(" ")} | grep .`,
  };
  const checks = distinct(
    [...(marked.length > 0 ? [noMarkers] : []), ...inherited],
    ({ run, metric, hidden }) => [run, metric, hidden],
  );
  const union = (key: "protect" | "known_flaky" | "known_failing"): string[] => [
    ...new Set(all.flatMap((side) => side[key] ?? [])),
  ];

  const words = fill(mergePrompt, {
    job,
    into,
    // Quoted, so that a checklist in it is not taken for this goal's.
    objective: objective.replace(/^/gm, "> "),
    conflicts:
      conflicts.length > 0
        ? `Git could not merge these files: ${conflicts.join(", ")}. Between the markers, the upper lines are from ${into} and the lower from ${job}.`
        : "Git found no conflict.",
  });
  return {
    // As a goal file with checks, so that they alone define it and no model is asked for more.
    text: `---\nchecks: ${JSON.stringify(checks.map(({ run }) => run))}\n---\n${words}`,
    overrides: {
      checks,
      setup: all.flatMap(({ setup }) => setup ?? []).reduce(bothSetups, undefined),
      services: distinct(
        all.flatMap(({ services = [] }) => services),
        ({ name }) => name,
      ),
      protect: union("protect"),
      known_flaky: union("known_flaky"),
      known_failing: union("known_failing"),
      // A test that both sides changed has to be edited.
      allow_edit: [...new Set([...conflicts, ...marked])],
    },
  };
}

/** The same commands and paths, for a goal that is pursued in the merge's folder. */
function fromAbove(side: Side): Side {
  const { folder, checks, setup, services, protect } = side;
  const command = (line: string): string => (folder ? `cd ${shellWord(folder)} || exit\n${line}` : line);
  const path = (relative: string): string => posix.join(folder, relative);
  return {
    ...side,
    checks: checks.map(({ name, run, timeout, report, hidden, metric }) => ({
      name: folder && name && !hidden ? `${folder}: ${name}` : name,
      run: run && command(run),
      ...{ timeout, report: report && path(report), hidden, metric },
    })),
    setup: setup && command(setup),
    services: services?.map((service) => ({
      ...service,
      run: command(service.run),
      ready: service.ready && command(service.ready),
    })),
    protect: protect?.map(path),
  };
}

/** `earlier` may be the setup of the merge before, which has those of its own sides. */
function bothSetups(earlier: string | undefined, setup: string): string {
  if (earlier === undefined || earlier === setup) return setup;
  return earlier.includes(`(${setup}\n)`) ? earlier : `(${earlier}\n) && (${setup}\n)`;
}

function distinct<T>(items: readonly T[], keyOf: (item: T) => unknown): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(keyOf(item)), item])).values()];
}
