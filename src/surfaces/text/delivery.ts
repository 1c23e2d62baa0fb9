import type { Committed } from "../../client/delivery/commit.ts";
import type { PullRequest } from "../../client/delivery/pull-request.ts";
import type { ChangedFile } from "../../schema/changes.ts";
import { plural, someOf } from "../../util/format.ts";
import { type Line, line } from "./line.ts";
import { resultLines } from "./summary.ts";

const WIDEST_PATH = 60;

export function statLines(files: readonly ChangedFile[]): Line[] {
  const width = files.reduce((most, { path }) => Math.max(most, Math.min(path.length, WIDEST_PATH)), 0);
  const sum = (side: "added" | "removed"): number => files.reduce((all, file) => all + file[side], 0);
  return [
    ...files.map(({ path, status, added, removed }) =>
      line(`${path.replaceAll("\n", "\\n").padEnd(width)}  ${status.padEnd(8)}  +${added} -${removed}`),
    ),
    line(`${plural(files.length, "file")} changed, +${sum("added")} -${sum("removed")}`, "strong"),
  ];
}

export const NOTHING_TO_COMMIT = line("Nothing to commit: no change of the run's own is left uncommitted.");

export function committedLines(committed: Committed): Line[] {
  const { commit, subject, branch } = committed;
  return [
    commit ? line(`Committed ${commit.slice(0, 10)} on ${branch}: ${subject}`, "good") : NOTHING_TO_COMMIT,
    ...commitDetails(committed),
  ];
}

export function commitDetails({ commit, files, left_out }: Committed): Line[] {
  return [
    ...(commit ? [line(`  ${plural(files.length, "file")}: ${someOf(files, 10)}`)] : []),
    ...leftOutLines(left_out),
  ];
}

export function pullRequestLines({
  url,
  branch,
  base,
  draft,
  created,
  proof,
  left_out,
}: PullRequest): Line[] {
  const differing = proof?.differing ?? [];
  return [
    ...leftOutLines(left_out),
    ...(differing.length > 0
      ? [line(`The branch differs from the proven files in ${someOf(differing)}, so it was checked again:`)]
      : []),
    ...resultLines(proof?.results ?? []),
    ...(proof?.obstacle ? [line(proof.obstacle, "bad")] : []),
    ...(proof?.passed === false
      ? [
          line(
            "The branch is not proven, so this is a draft. It holds none of your uncommitted or unpushed work, which the checks may need.",
            "bad",
          ),
        ]
      : []),
    ...(proof ? [] : [line("The run is not done, so this is a draft.", "warning")]),
    line(
      `${created ? "Opened" : "Updated"} a ${draft ? "draft " : ""}pull request from ${branch} into ${base}: ${url}`,
      draft ? "warning" : "good",
    ),
  ];
}

function leftOutLines(paths: readonly string[]): Line[] {
  if (paths.length === 0) return [];
  return [
    line(
      `Left out, in whole or in part, because the changes may not be the run's alone: ${someOf(paths, 20)}`,
      "warning",
    ),
  ];
}
