import { excerpt } from "../process/excerpt.ts";
import type { TestReport } from "./reports/report.ts";
import type { HistoryUpdate } from "./test-history.ts";

const MESSAGE_BYTES = 700;

/** The failures in at most about `maxBytes`: newly broken tests first, each with its place and message. */
export function digestTests(
  { history, broken }: HistoryUpdate,
  report: TestReport | undefined,
  maxBytes: number,
): string {
  const details = new Map(
    report?.tests.filter(({ status }) => status !== "passed").map((test) => [test.id, test]),
  );
  const isNew = new Set(broken);
  const failing = history.tests.filter(
    ({ status, knownFailing }) => (status === "failed" && !knownFailing) || status === "missing",
  );
  // A file that does not load explains the tests that are missing, so it comes before them.
  const rank = ({ id, status }: { id: string; status: string }): number =>
    (status === "missing" ? 2 : 0) + (isNew.has(id) ? 0 : 1);

  const describe = ({ id, status, flaky }: (typeof failing)[number]): string => {
    const { place, message = "" } = details.get(id) ?? {};
    const marks = [place, isNew.has(id) && "newly broken", flaky && "flaky"].filter(Boolean).join(", ");
    const why =
      status === "missing"
        ? details.has(id)
          ? "It ran before, and is now skipped."
          : "It ran before, and now does not report."
        : message;
    return item(`${id}${marks && ` (${marks})`}`, why);
  };
  const unloaded = (report?.loadErrors ?? []).map(({ file, message }) =>
    item(`${file} does not load`, message),
  );
  const owed = history.owed
    .filter((file) => !report?.loadErrors.some((error) => error.file === file))
    .map((file) => item(file, "It failed to load before, and still reports no test."));

  const shown: string[] = [];
  let room = maxBytes;
  const take = (text: string): boolean => {
    room -= Buffer.byteLength(text);
    return (room > 0 || shown.length === 0) && shown.push(text) > 0;
  };
  const total = unloaded.length + owed.length + failing.length;
  if ([...unloaded, ...owed].every(take))
    failing.sort((a, b) => rank(a) - rank(b)).every((entry) => take(describe(entry)));
  return [...shown, ...(total > shown.length ? [`- and ${total - shown.length} more`] : [])].join("\n");
}

function item(heading: string, message: string): string {
  const body = excerpt(message.trim(), MESSAGE_BYTES).replace(/^/gm, "  ");
  return `- ${heading}\n${body}`.trimEnd();
}
