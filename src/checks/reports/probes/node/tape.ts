import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import type { Assertion } from "../../assertions.ts";
import { claim, describe } from "./channel.ts";

interface Results {
  push(test: TapeTest, ...rest: unknown[]): unknown;
}

interface TapeTest {
  name: string;
  on(event: "prerun" | "end", listener: () => void): unknown;
  on(event: "test", listener: (child: TapeTest) => void): unknown;
  /** A string is a comment. */
  on(event: "result", listener: (result: Result | string) => void): unknown;
}

interface Result {
  ok: boolean;
  name?: string;
  skip?: unknown;
  todo?: unknown;
  operator?: string;
  at?: string;
  expected?: unknown;
  actual?: unknown;
}

interface Group {
  group: string;
  serial: number;
  file: string | undefined;
}

/** Listens to tape's tests themselves, so that neither a formatter nor a test's printing gets in the way. */
export function probe(Results: { prototype: Results }): { prototype: Results } {
  const record = claim("tape");
  if (!record) return Results;
  const { push } = Results.prototype;
  let serial = 0;
  let first: Results | undefined;
  let running: Group | undefined;

  Results.prototype.push = function (test, ...rest) {
    first ??= this;
    if (this === first) follow(test, test.name, callers()[0]);
    return push.call(this, test, ...rest);
  };

  function follow(test: TapeTest, title: string, file: string | undefined): void {
    const group = { group: title, serial: serial++, file };
    test.on("prerun", () => {
      running = group;
      record?.begin({ title, serial: group.serial, file });
    });
    test.on("end", () => record?.end({ title, file }));
    test.on("test", (child) => follow(child, `${title} > ${child.name}`, file));
    test.on("result", (result) => {
      if (typeof result !== "string") record?.assertion({ ...group, ...outcomeOf(result) });
    });
  }

  process.on("uncaughtExceptionMonitor", (error) => {
    if (process.listenerCount("uncaughtException") > 0) return;
    const message = describe(error);
    if (running) record.assertion({ ...running, status: "failed", stray: true, message });
    else record.loadError(loading(error) ?? ".", message);
  });
  return Results;
}

function outcomeOf(result: Result): Assertion {
  if (result.skip || result.todo) return { status: "skipped" };
  if (result.ok) return { status: "passed" };
  const values = (["expected", "actual"] as const).filter((key) => key in result);
  const lines = values.map((key) => `${key}: ${inspect(result[key], { depth: 6 })}`);
  return {
    status: "failed",
    stray: result.operator === "fail" || (result.operator === "error" && !result.at),
    message: [result.name, ...lines, ...(result.at ? [`    at ${result.at}`] : [])].join("\n"),
  };
}

/** The test file that was being loaded: the outermost of the project's files that the error names. */
function loading(error: { requireStack?: string[]; stack?: string } | undefined): string | undefined {
  return (error?.requireStack?.filter(isProjects) ?? filesIn(String(error?.stack))).at(-1);
}

function callers(): string[] {
  return filesIn(String(new Error().stack));
}

function filesIn(stack: string): string[] {
  const paths = [...stack.matchAll(/(?:\(|at |^)((?:file:\/\/)?\/.*?):\d+(?::\d+\)?)?$/gm)].map(
    ([, path = ""]) => path,
  );
  return paths.map((path) => (path.startsWith("file:") ? fileURLToPath(path) : path)).filter(isProjects);
}

function isProjects(path: string): boolean {
  return !path.includes("/node_modules/") && !path.startsWith(__dirname);
}
