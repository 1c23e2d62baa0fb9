import { inspect } from "node:util";
import { Parser, type Result } from "tap-parser";
import { type Assertion, numbered } from "./assertions.ts";
import { extended } from "./message.ts";
import type { ReportedTest } from "./report.ts";

const SUBTEST = /^Subtest(?:: (.*))?$/s;
const SOURCE_FILE = /\.[cm]?[jt]sx?$/;
const UNGROUPED = "TAP";

export interface Point extends Assertion {
  text: string;
  /** The comment above it, where comments name groups. It is an object, because two groups may have one name. */
  heading?: { name: string } | undefined;
  /** It was announced as a subtest, so its text is a name and does not vary. */
  named?: boolean;
  children?: Point[] | undefined;
  isSuite?: boolean;
}

/** The tests in one TAP stream. */
export class TapDocument {
  /** node:test wrote it. */
  isNodes = false;
  readonly points: Point[];

  constructor(lines: readonly string[], hasVersion: boolean) {
    const parser = new Parser();
    this.points = this.#collect(parser, hasVersion);
    for (const line of lines) parser.write(`${line}\n`);
    parser.end();
  }

  read(): { tests: ReportedTest[]; brokenFiles: Point[] } {
    const isFile = (point: Point): boolean => this.isNodes && !point.children && SOURCE_FILE.test(point.text);
    return {
      tests: flatten(this.points.filter((point) => !isFile(point))),
      brokenFiles: this.points.filter((point) => isFile(point) && point.status === "failed"),
    };
  }

  /** Gives the list that the parser's points will be added to. */
  #collect(parser: Parser, mayHaveHeadings: boolean): Point[] {
    const points: Point[] = [];
    let heading: Point["heading"];
    let named = false;
    let subtest: { name: string; points: Point[] } | undefined;
    const explain = (text: string): void => {
      const last = points.at(-1);
      if (last?.status !== "failed") return;
      last.message = extended(last.message, text);
      last.stray ||= /^\s*operator: fail$/m.test(text);
    };

    parser.on("child", (child: Parser) => {
      subtest = { name: child.name, points: this.#collect(child, false) };
    });
    // A subtest's first comment is its own name.
    let skipsComment = parser.parent !== null;
    parser.on("comment", (comment: string) => {
      const text = comment.trim().slice(1).trim();
      if (skipsComment) skipsComment = false;
      else if (SUBTEST.test(text)) named = true;
      // Comments name groups only in a stream that starts with one, as tape's does. Elsewhere they explain failures.
      else if (mayHaveHeadings && (heading || points.length === 0)) heading = { name: text };
      else explain(text);
    });
    parser.on("assert", ({ name, ok, skip, todo, diag, time }: Result) => {
      this.isNodes ||= named && diag !== null && time !== null;
      points.push({
        text: name,
        status: skip || todo ? "skipped" : ok ? "passed" : "failed",
        message: ok ? undefined : name,
        heading,
        named: named || subtest !== undefined,
        children: subtest?.points.length ? subtest.points : undefined,
        isSuite: diag?.type === "suite",
      });
      if (!ok) for (const [key, value] of Object.entries(diag ?? {})) explain(`${key}: ${textOf(value)}`);
      [named, subtest] = [false, undefined];
    });
    // A failure's details that are not valid YAML.
    parser.on("extra", (text: string) => /^\s+---\n/.test(text) && explain(text));
    parser.on("complete", ({ bailout }: { bailout: boolean | string }) => {
      // A crash left it open.
      if (subtest?.points.length)
        points.push({ text: subtest.name, status: "failed", children: subtest.points });
      if (!bailout || parser.parent) return;
      const message = `Bail out! ${bailout === true ? "" : bailout}`;
      points.push({ text: "", status: "failed", stray: true, message, heading });
    });
    return points;
  }
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : inspect(value, { depth: 6 });
}

function flatten(points: readonly Point[], parent?: string, into: ReportedTest[] = []): ReportedTest[] {
  const under = (name: string): string => (parent === undefined ? name : `${parent} > ${name}`);
  const groups = new Map<Point["heading"], Assertion[]>();
  for (const { text, heading, named, children, isSuite, status, message, stray } of points) {
    if (children) {
      const unexplained = status === "failed" && children.every((child) => child.status !== "failed");
      const from = into.length;
      flatten(children, under(text), into);
      if (unexplained && into.length > from) Object.assign(into.at(-1) ?? {}, { status, message });
      if (status === "skipped") for (const reported of into.slice(from)) reported.status = status;
    } else if (named) {
      if (!isSuite) into.push({ title: under(text), status, message });
    } else {
      const group = groups.get(heading) ?? [];
      groups.set(heading, group);
      group.push({ status, message, stray });
    }
  }
  for (const [heading, assertions] of groups) {
    for (const reported of numbered(heading?.name ?? parent ?? UNGROUPED, assertions)) into.push(reported);
  }
  return into;
}
