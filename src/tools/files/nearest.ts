import { distance } from "fastest-levenshtein";

const COMPARED_CHARACTERS = 200;
const COMPARED_LINES = 8;

/** The lines of `text` that are most like `wanted`, with the number of the first. */
export function nearestMatch(text: string, wanted: string): { line: number; text: string } {
  const lines = text.split(/\r?\n/);
  const wantedLines = wanted.replace(/^\n+|\n+$/g, "").split("\n");
  const probes = wantedLines.slice(0, COMPARED_LINES).map(squeeze);
  const candidates = lines.map(squeeze);
  let best = { start: 0, cost: Number.POSITIVE_INFINITY };
  for (let start = 0; start < lines.length; start++) {
    const cost = probes.reduce(
      (sum, probe, index) => sum + unlikeness(probe, candidates[start + index] ?? ""),
      0,
    );
    if (cost < best.cost) best = { start, cost };
  }
  return { line: best.start + 1, text: lines.slice(best.start, best.start + wantedLines.length).join("\n") };
}

function squeeze(line: string): string {
  return line.replace(/\s+/g, "").slice(0, COMPARED_CHARACTERS);
}

/** From 0 to 1. A probe may be part of a line, so what the line has beyond it counts for little. */
function unlikeness(probe: string, line: string): number {
  const extra = Math.max(0, line.length - probe.length);
  return Math.min(1, (distance(probe, line) - extra * 0.9) / Math.max(probe.length, 1));
}
