import { diffArrays } from "diff";
import { oneLine, plural } from "../../util/format.ts";

const COMMENT = /^(\/\/|\{?\/\*|\*\s|#(\s|\.)|--\s|<!--|;|%\s|\(\*|'\s|REM\s)/i;
const BRACKETED = /^[[(<][^=;"'`]*[\])>]$/;
const ELLIPSIS = /(^|[^\w.])(\.{3}|…)(?![\w[{(])|(\.{3}|…)\W*$/;
const SAYS_KEPT =
  /\b(unchanged|omitted|(rest|remainder) of|as before|(same as|existing|remaining|previous) \w+)\b/i;
/** A comment that says so may stand for a few lines. One in any other words is suspect only in place of many. */
const LOST_IF_MARKED = 3;
const LOST_IF_UNMARKED = 20;
const MAX_DIFF_LINES = 5000;

/**
 * Throws if `written` has a placeholder, such as `// ... rest unchanged ...`, where `replaced` has real lines.
 * With `anyComment`, a lone comment in place of a long stretch counts too, whatever it says.
 */
export function refuseElision(replaced: string, written: string, { anyComment = false } = {}): void {
  const [before, after] = [linesOf(replaced), linesOf(written)];
  const had = new Set(before);
  if (!after.some((line) => !had.has(line) && (isMarker(line) || COMMENT.test(line)))) return;

  const changes = changesBetween(before, after);
  // The diff may pair a closing brace of the new text with one of the lost lines, and so split the loss in two.
  const lostAround = (at: number): number =>
    changes
      .slice(Math.max(0, at - 1), at + 2)
      .reduce((sum, { removed, added }) => sum + codeIn(removed) - codeIn(added), 0);
  for (const [at, { added }] of changes.entries()) {
    const fresh = added.filter((line) => !had.has(line));
    const lost = lostAround(at);
    const isLoneComment = anyComment && lost >= LOST_IF_UNMARKED && added.length <= 2 && codeIn(added) === 0;
    const placeholder = isLoneComment ? fresh[0] : lost >= LOST_IF_MARKED ? fresh.find(isMarker) : undefined;
    if (placeholder === undefined) continue;
    throw new Error(
      `Nothing was changed: "${oneLine(placeholder, 80)}" would replace ${plural(lost, "line")}, which would be lost. Text is saved exactly as you send it. Send it in full, or use edit on just the part that changes. To delete lines, use edit and leave no placeholder.`,
    );
  }
}

function isMarker(line: string): boolean {
  const isAside = COMMENT.test(line) || BRACKETED.test(line) || /^(\.{3}|…)/.test(line);
  return isAside && (ELLIPSIS.test(line) || SAYS_KEPT.test(line));
}

function changesBetween(before: string[], after: string[]): { removed: string[]; added: string[] }[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_DIFF_LINES });
  if (!parts) return [{ removed: before, added: after }];
  return parts.flatMap((part, at) => {
    const next = parts[at + 1];
    if (part.removed) return { removed: part.value, added: next?.added ? next.value : [] };
    return part.added && !parts[at - 1]?.removed ? { removed: [], added: part.value } : [];
  });
}

function codeIn(lines: readonly string[]): number {
  return lines.filter((line) => !COMMENT.test(line) && !isMarker(line)).length;
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
