import type { ReportBuilder } from "./builder.ts";
import type { Reader } from "./reader.ts";
import { TapDocument } from "./tap-document.ts";

const OPENING = /^(TAP version \d+$|1\.\.\d+\s*(#|$)|(not )?ok 1( |$))/;
const MOCHA_HOOK = /"(before|after) (all|each)" hook/;
/** An endless stream must not fill the memory. This is room for about half a million assertions. */
const ROOM = 120_000_000;
const COST_OF_A_LINE = 200;
const KEPT = /^\s*(ok|not ok|Bail out!)/;
/** Where pytest and vitest repeat what a test printed, and where that ends. */
const QUOTES = [
  { from: /^-+ Captured std/, to: /^(=+ .* =+|\d+ \w+.* in [\d.]+s.*)$/ },
  { from: /^stdout \| /, to: /^$/ },
];

/** TAP on standard output, from any producer. */
export function tap(): Reader {
  const documents: TapDocument[] = [];
  let quote: (typeof QUOTES)[number] | undefined;
  let room = ROOM;
  return {
    onLine(line) {
      if (quote) {
        if (quote.to.test(line)) quote = undefined;
        return;
      }
      quote = QUOTES.find(({ from }) => from.test(line));
      if (OPENING.test(line) && opensAnother(documents.at(-1), line)) {
        if (!isTap(documents.at(-1))) documents.pop();
        documents.push(new TapDocument());
      }
      if (documents.length === 0 || room < 0) return;
      if (KEPT.test(line)) room -= line.length + COST_OF_A_LINE;
      documents.at(-1)?.write(line);
    },
    read(report) {
      if (report.stage === "running") return;
      const isEcho = echoesIn(report);
      for (const document of documents.filter((each) => isTap(each) && !isEcho(each))) {
        const { tests, brokenFiles } = document.read();
        report.runners.add("tap");
        for (const test of tests) report.test(test);
        for (const { title, message } of brokenFiles) report.loadError(title, message ?? "");
      }
    },
  };
}

function opensAnother(current: TapDocument | undefined, line: string): boolean {
  if (!current || line.startsWith("TAP")) return true;
  if (line.startsWith("1..")) return current.hasPlan;
  return current.points.length > 0 && (current.hasPlan || !current.hasVersion);
}

/** A lone "ok 1" or "1..3" could be anything. */
function isTap(document: TapDocument | undefined): boolean {
  if (!document) return false;
  const { hasVersion, hasPlan, points } = document;
  return points.length > 0 ? hasVersion || hasPlan : hasVersion && hasPlan;
}

/** Tells whether a document only repeats what a probe saw from inside the runner that printed it. */
function echoesIn({ runners, tests }: ReportBuilder): (document: TapDocument) => boolean {
  if (runners.size === 0) return () => false;
  const bare = (title: string): string => title.replace(/ #\d+$|[\s>#]+/g, "");
  const ends = (title: string): string[] => [title, title.split(" > ").at(-1) ?? ""].map(bare);
  let known: Set<string> | undefined;
  const isKnown = (title: string): boolean => {
    if (runners.has("mocha") && MOCHA_HOOK.test(title)) return true;
    known ??= new Set(tests.flatMap((test) => ends(test.title)));
    return ends(title).some((end) => end !== "" && known?.has(end));
  };
  const repeats = (points: TapDocument["points"]): boolean =>
    points.some((point) => isKnown(point.heading?.name ?? point.text) || repeats(point.children ?? []));
  return ({ isNodes, points }) =>
    points.length === 0 || (isNodes && runners.has("node:test")) || repeats(points);
}
