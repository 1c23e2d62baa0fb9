import { join } from "node:path";
import { claim, selection } from "./channel.ts";
import PlaywrightReporter from "./playwright-reporter.cts";

/** The variable adds a reporter. A flag would replace the project's own. */
export function probe(): void {
  const [command, ...args] = process.argv.slice(2);
  const runsTests = command === "test" && !args.some((arg) => /^(--list|--ui|--help|-h)$/.test(arg));
  const record = runsTests ? claim("playwright") : undefined;
  if (!record) return;
  PlaywrightReporter.record = record;
  process.env.PW_TEST_REPORTER = join(__dirname, "playwright-reporter.cjs");
  const only = selection();
  // Tags follow the title.
  const alone = only ? [`--grep=${only.pattern.slice(0, -1)}( @|$)`] : [];
  process.argv.splice(3, args.length, "--max-failures=0", ...alone, ...args.filter((arg) => arg !== "-x"));
}
