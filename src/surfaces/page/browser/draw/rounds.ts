import { formatDuration, plural } from "../../../../util/format.ts";
import { note } from "../../../report/blocks.ts";
import { block, inline, patchFiles } from "../../../report/html-blocks.ts";
import { resultText, trendText } from "../../../report/html-history.ts";
import { type Markup, markup } from "../../../report/markup.ts";
import { alert, fold } from "./parts.ts";
import type { Scene } from "./scene.ts";

const MOST_UNFOLDED = 8;

/** Newest first. Each opens to its diff. */
export function drawRounds(scene: Scene): Markup[] {
  const rounds = scene.report.rounds.toReversed();
  const row = (round: (typeof rounds)[number]): Markup => {
    const summary = markup`<b>Round ${round.round}</b>${inline(trendText(round))}<span class="result">${inline(resultText(round))}</span><span class="note">${plural(round.steps, "step")}, ${formatDuration(round.to - round.from)}</span>`;
    return fold(scene, `round-${round.round}`, summary, () => diff(scene, round.round));
  };
  const older = rounds.slice(MOST_UNFOLDED);
  const rest =
    older.length > 0 &&
    fold(scene, "older-rounds", markup`${plural(older.length, "earlier round")}`, () => older.map(row));
  return rounds.length > 0
    ? [markup`<div class="rows card">${rounds.slice(0, MOST_UNFOLDED).map(row)}${rest}</div>`]
    : [];
}

export function drawWholeDiff(scene: Scene): Markup {
  return fold(scene, "whole-diff", markup`The whole diff`, () => diff(scene));
}

function diff({ report, patch }: Scene, round?: number): Markup {
  const { value, problem } = patch(round);
  const files = value ? patchFiles(report.run, value) : [];
  const body = files.length > 0 ? files : block(note(value ? "No file changed." : "Reading the diff…"));
  return markup`<div class="diff">${alert(problem) || body}</div>`;
}
