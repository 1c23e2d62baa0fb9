import { type Assertion, numbered } from "./assertions.ts";
import { detached, extended } from "./message.ts";
import type { ReportedTest } from "./report.ts";

const POINT = /^(not )?ok(?: (\d+))?(?:$| (?:- )?(.*))/s;
const DIRECTIVE = /(?:^|\s)#\s*(skip|todo|time=)/i;
const PLAN = /^1\.\.\d+\s*(#|$)/;
const SUBTEST = /^# Subtest(?:: (.*))?$/s;
const SOURCE_FILE = /\.[cm]?[jt]sx?$/;
const SUBTEST_INDENT = 4;
const MAX_DEPTH = 32;
const UNGROUPED = "TAP";

interface Point extends Assertion {
  text: string;
  /** The comment above it, where comments name groups. */
  heading?: Heading | undefined;
  /** It was announced as a subtest, so its text is a name and does not vary. */
  named: boolean;
  children: Point[] | undefined;
  isSuite?: boolean;
}

/** An object, because two groups may have one name. */
interface Heading {
  name: string;
}

interface Level {
  points: Point[];
  announced?: string | undefined;
}

/** One TAP stream, version 12 to 14, read a line at a time. Lines that are not TAP are passed over. */
export class TapDocument {
  hasVersion = false;
  hasPlan = false;
  /** node:test wrote it. */
  isNodes = false;
  readonly #levels: Level[] = [{ points: [] }];
  #heading: Heading | undefined;
  #last: { point: Point; indent: number } | undefined;
  #block: { point: Point; end: string } | undefined;

  get points(): readonly Point[] {
    return this.#levels[0]?.points ?? [];
  }

  write(line: string): void {
    const body = line.trimStart();
    const indent = line.length - body.length;
    if (this.#block && (indent > 0 || body === "")) {
      this.#inBlock(this.#block.point, line, body);
      return;
    }
    this.#block = undefined;
    const last = this.#last;
    const depth = indent / SUBTEST_INDENT;
    if (last && body === "---" && indent > last.indent) {
      this.#block = { point: last.point, end: `${line.slice(0, indent)}...` };
    } else if (Number.isInteger(depth) && depth <= MAX_DEPTH) {
      const point = POINT.exec(body);
      if (point) this.#point(depth, point[1] === undefined, point[3] ?? "");
      else if (body.startsWith("#")) this.#comment(depth, body);
      else if (depth === 0) this.#other(body);
    }
  }

  read(): { tests: ReportedTest[]; brokenFiles: ReportedTest[] } {
    // Subtests that a crash left open.
    for (let depth = this.#levels.length - 2; depth >= 0; depth--) {
      if (this.#levels[depth + 1]?.points.length)
        this.#point(depth, false, this.#level(depth).announced ?? "");
    }
    const isFile = (point: Point): boolean => this.isNodes && !point.children && SOURCE_FILE.test(point.text);
    const broken = this.points.filter((point) => isFile(point) && point.status === "failed");
    return {
      tests: flatten(this.points.filter((point) => !isFile(point))),
      brokenFiles: broken.map(({ text, message }) => ({ title: text, status: "failed", message })),
    };
  }

  #point(depth: number, ok: boolean, rest: string): void {
    const directive = DIRECTIVE.exec(rest);
    const text = detached((directive ? rest.slice(0, directive.index) : rest).replace(/\\([\\#])/g, "$1"))
      .replace(/ \{$/, "")
      .trim();
    const excused = directive && directive[1] !== "time=";
    const level = this.#level(depth);
    const children = this.#levels.splice(depth + 1)[0]?.points;
    const point: Point = {
      text,
      status: excused ? "skipped" : ok ? "passed" : "failed",
      message: ok ? undefined : text,
      heading: depth === 0 ? this.#heading : undefined,
      named: level.announced !== undefined,
      children: children?.length ? children : undefined,
    };
    level.announced = undefined;
    level.points.push(point);
    this.#last = { point, indent: depth * SUBTEST_INDENT };
  }

  #comment(depth: number, body: string): void {
    const subtest = SUBTEST.exec(body);
    const point = this.#last?.point;
    if (subtest) this.#level(depth).announced = subtest[1] ?? "";
    // Comments name groups only in a stream that starts with one, as tape's does. Elsewhere they explain failures.
    else if (depth === 0 && this.hasVersion && (this.#heading || !point)) {
      this.#heading = { name: detached(body.slice(1).trim()) };
    } else if (point?.status === "failed") point.message = extended(point.message, body.slice(1).trim());
  }

  #other(body: string): void {
    if (body.startsWith("TAP version ")) this.hasVersion = true;
    else if (PLAN.test(body)) this.hasPlan = true;
    else if (body.startsWith("Bail out!")) {
      const { points } = this.#level(0);
      const stop = { text: "", message: body, heading: this.#heading, named: false, children: undefined };
      points.push({ ...stop, status: "failed", stray: true });
    }
  }

  #inBlock(point: Point, line: string, body: string): void {
    if (line === this.#block?.end) this.#block = undefined;
    else if (body.startsWith("duration_ms: ") && point.named) this.isNodes = true;
    else if (body === "type: 'suite'") point.isSuite = true;
    else if (point.status === "failed") {
      if (body === "operator: fail") point.stray = true;
      point.message = extended(point.message, line);
    }
  }

  #level(depth: number): Level {
    while (this.#levels.length <= depth) this.#levels.push({ points: [] });
    return this.#levels[depth] as Level;
  }
}

function flatten(points: readonly Point[], parent?: string, into: ReportedTest[] = []): ReportedTest[] {
  const under = (name: string): string => (parent === undefined ? name : `${parent} > ${name}`);
  const groups = new Map<Heading | undefined, Assertion[]>();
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
