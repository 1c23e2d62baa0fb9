import { formatDuration, plural } from "../../../../util/format.ts";
import { note } from "../../../report/blocks.ts";
import { block, inline, patchFiles } from "../../../report/html-blocks.ts";
import { resultText, trendText } from "../../../report/html-history.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import type { Report } from "../../../report/report.ts";
import { alert, fold } from "./parts.ts";
import type { Scene } from "./scene.ts";

export const MOST_UNFOLDED = 8;

/** Newest first. Each opens to its diff. */
export function drawRounds(scene: Scene, report: Report, attempt?: number): Markup[] {
  const rounds = report.rounds.toReversed();
  const prefix = attempt ? `attempt-${attempt}-` : "";
  const row = (round: (typeof rounds)[number]): Markup => {
    const summary = markup`<b>Round ${round.round}</b>${inline(trendText(round))}<span class="result">${inline(resultText(round))}</span><span class="note">${plural(round.steps, "step")}, ${formatDuration(round.to - round.from)}</span>`;
    return fold(scene, `${prefix}round-${round.round}`, summary, () => diff(scene, round.round, attempt));
  };
  const older = rounds.slice(MOST_UNFOLDED);
  const rest =
    older.length > 0 &&
    fold(scene, `${prefix}older-rounds`, markup`${plural(older.length, "earlier round")}`, () =>
      older.map(row),
    );
  return rounds.length > 0
    ? [markup`<div class="rounds rows card">${rounds.slice(0, MOST_UNFOLDED).map(row)}${rest}</div>`]
    : [];
}

/** While a run works its diff changes with every step, so it is read only on request. */
export function drawWholeDiff(scene: Scene, hasEnded: boolean): Markup {
  return fold(scene, "whole-diff", markup`The whole diff`, () => diff(scene), hasEnded);
}

function diff({ report, patch }: Scene, round?: number, attempt?: number): Markup {
  const { value, problem } = patch(round, attempt);
  const files = value ? patchFiles(report.run, value) : [];
  const rest = files.slice(MOST_UNFOLDED);
  const shown =
    rest.length > 1
      ? [...files.slice(0, MOST_UNFOLDED), markup`<details><summary>More files</summary>${rest}</details>`]
      : files;
  const body = files.length > 0 ? shown : block(note(value ? "No file changed." : "Reading the diff…"));
  return markup`<div class="diff">${alert(problem) || body}</div>`;
}
