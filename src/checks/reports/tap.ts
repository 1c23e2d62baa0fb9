import type { ReportBuilder } from "./builder.ts";
import type { Reader } from "./reader.ts";
import type { TapDocument } from "./tap-document.ts";

const VERSION = /^TAP version \d+$/;
const PLAN = /^1\.\.\d+\s*(#|$)/;
const FIRST_POINT = /^(not )?ok 1( |$)/;
const POINT = /^((not )?ok( |$)|Bail out!)/;
/** The parser takes these for the end of a line, and each four spaces for another level of subtests. */
const UNPARSABLE = /[\r\u2028\u2029]|^ {128,}/g;
const MOCHA_HOOK = /"(before|after) (all|each)" hook/;
/** An endless stream must not fill the memory. This is room for about half a million assertions. */
const ROOM = 120_000_000;
const COST_OF_A_LINE = 100;
/** Where pytest and vitest repeat what a test printed, and where that ends. */
const QUOTES = [
  { from: /^-+ Captured std/, to: /^(=+ .* =+|\d+ \w+.* in [\d.]+s.*)$/ },
  { from: /^stdout \| /, to: /^$/ },
];

/** The lines of a command's output from where some TAP seems to begin. */
interface Stream {
  lines: string[];
  hasVersion: boolean;
  hasPlan: boolean;
  hasPoints: boolean;
}

/** TAP on standard output, from any producer. One command may print several streams. */
export function tap(): Reader {
  const streams: Stream[] = [];
  let quote: (typeof QUOTES)[number] | undefined;
  let room = ROOM;
  return {
    onLine(line) {
      if (room < 0) return;
      if (quote) {
        if (quote.to.test(line)) quote = undefined;
        return;
      }
      quote = QUOTES.find(({ from }) => from.test(line));
      if (opensAnother(streams.at(-1), line))
        streams.push({ lines: [], hasVersion: VERSION.test(line), hasPlan: false, hasPoints: false });
      const stream = streams.at(-1);
      if (!stream) return;
      room -= line.length + COST_OF_A_LINE;
      stream.lines.push(line.replace(UNPARSABLE, " "));
      stream.hasPlan ||= PLAN.test(line);
      stream.hasPoints ||= POINT.test(line);
    },
    async read(report) {
      if (report.stage === "running" || !streams.some(isTap)) return;
      const { TapDocument } = await import("./tap-document.ts");
      const isEcho = echoesIn(report);
      const documents = streams
        .filter(isTap)
        .map(({ lines, hasVersion }) => new TapDocument(lines, hasVersion));
      for (const document of documents.filter((each) => !isEcho(each))) {
        const { tests, brokenFiles } = document.read();
        report.runners.add("tap");
        for (const test of tests) report.test(test);
        for (const { text, message = "" } of brokenFiles) report.loadError(text, message);
      }
    },
  };
}

function opensAnother(current: Stream | undefined, line: string): boolean {
  if (PLAN.test(line)) return current?.hasPlan ?? true;
  if (!FIRST_POINT.test(line)) return VERSION.test(line);
  return !current || (current.hasPoints && (current.hasPlan || !current.hasVersion));
}

/** A lone "ok 1" or "1..3" could be anything. */
function isTap({ hasVersion, hasPlan, hasPoints }: Stream): boolean {
  return hasPoints ? hasVersion || hasPlan : hasVersion && hasPlan;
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
