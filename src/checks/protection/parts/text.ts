import type { Restore } from "../rule.ts";
import { restoreSpans, type Span, spansOf } from "./spans.ts";

const INI_SECTION = /^\[([^\]\n]+)\].*(?:\r?\n(?!\[).*)*\r?\n?/gm;
const SETTING = /^[ \t]*["']?([\w-]+).*\r?\n?/gm;
const ASSERTION = /^(assert\b[^\n]*[^\s,([{\\])[ \t]*(?:\r?\n|$)/gm;
const RUNS_FIRST = /^func\s+(TestMain|init)\s*\(/m;
const PATCHES =
  /^(?!(?:module|exports|process|sys\.path)\b)(\w+|require\(.*\))(\.\w+)*\.(?!__test__)\w+ *=[^=]|^setattr\(|^sys\.modules\[.*\] *=[^=]/m;
const POM_PROPERTY =
  /<(skipTests|skipITs|test|groups|excludedGroups|testFailureIgnore|testSourceDirectory|(?:maven\.test|surefire|failsafe)\.(?!\S*version)[\w.]+)>[^<]*<\/\1>/g;
const POM_PLUGIN = /<plugin>[\s\S]*?<\/plugin>/g;
const POM_RUNNER = /<artifactId>\s*maven-(surefire|failsafe)-plugin/;

export function iniSections(names: RegExp): Restore {
  const find = (text: string): Span[] => spansOf(text, INI_SECTION).filter(({ key }) => names.test(key));
  return (before, now) => restoreSpans({ find }, before, now);
}

/** Protects some lines of a file that has a setting on each. */
export function settings(names: RegExp): Restore {
  const find = (text: string): Span[] => spansOf(text, SETTING).filter(({ key }) => names.test(key));
  return (before, now) => restoreSpans({ find }, before, now);
}

/** Protects some statements of a build script. Where `mayAdd` is set, ones with new names may join them. */
export function buildStatements(kinds: readonly { pattern: RegExp; mayAdd?: boolean }[]): Restore {
  return (before, now) =>
    kinds.reduce((text, { pattern, mayAdd }) => {
      const known = new Set(spansOf(before, pattern).map(({ key }) => key));
      const find = (each: string): Span[] =>
        spansOf(each, pattern).filter(({ key }) => !mayAdd || known.has(key));
      return restoreSpans({ find, normalize: (span) => span.replace(/\s+/g, " ").trim() }, before, text);
    }, now);
}

/** A program that checks itself keeps its top-level assertions, and may gain more. */
export const assertions: Restore = (before, now) => {
  const lines = new Set(now.split("\n").map((line) => line.trimEnd()));
  const lost = spansOf(before, ASSERTION).filter(({ key }) => !lines.has(key) && isBalanced(key));
  return lost.length === 0 ? now : `${[now.trimEnd(), ...lost.map(({ key }) => key)].join("\n")}\n`;
};

/** In Go these run before, or in place of, every test of the package. */
export const nothingRunsFirst: Restore = (before, now) => (RUNS_FIRST.test(now) ? before : now);

/** Where test files share a process, one that patches a module as it loads does so for them all. */
export const patchesNothing: Restore = (before, now) => (PATCHES.test(now) ? before : now);

export const onlyComments: Restore = (before, now) => (/^\s*[^#\s]/m.test(now) ? before : now);

/** What tells Maven which tests to run. The plugin's version is free to change. */
export const mavenTests: Restore = (before, now) =>
  restoreSpans(
    { find: mavenSpans, place: () => undefined, normalize: (text) => text.replace(/\s/g, "") },
    before,
    now,
  );

function mavenSpans(text: string): Span[] {
  const configured = spansOf(text, POM_PLUGIN).flatMap(({ start, end }) => {
    const plugin = text.slice(start, end);
    const runner = POM_RUNNER.exec(plugin)?.[1];
    return (runner ? spansOf(plugin, /<(executions|configuration)\b[\s\S]*?<\/\1>/g) : []).map((span) => ({
      key: `${runner} ${span.key}`,
      start: start + span.start,
      end: start + span.end,
    }));
  });
  const properties = spansOf(text, POM_PROPERTY).filter(
    ({ start }) => !configured.some((span) => span.start <= start && start < span.end),
  );
  return [...configured, ...properties];
}

function isBalanced(line: string): boolean {
  return line.split(/[([{]/).length === line.split(/[)\]}]/).length;
}
