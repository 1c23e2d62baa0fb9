import { createReadStream } from "node:fs";
import { detached, MAX_FAILURE_TEXT } from "./message.ts";
import type { TestStatus } from "./report.ts";

export interface TestCase {
  name: string;
  /** Its class, or failing that the suites around it. */
  group: string;
  /** The class as it was written, if it was. */
  className: string;
  /** The names of the suites around it, outermost first. */
  suites: string[];
  failureType?: string | undefined;
  file: string | undefined;
  line: string | undefined;
  status: TestStatus;
  message: string;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: runners copy a test's colours into XML, which forbids them
const FORBIDDEN = /\u001b\[[\d;]*m|[\u0000-\u0008\u000b\u000c\u000e-\u001f]/g;
const NOT_RUN = /^(notrun|disabled|skipped|ignored|pending)$/i;

/** Reads a JUnit XML file as a stream, as far as it goes. False if it is something else. */
export async function readJunitXml(path: string, onCase: (testCase: TestCase) => void): Promise<boolean> {
  // A CommonJS package has only a default export once it is bundled.
  const { SaxesParser } = (await import("saxes")).default;
  const parser = new SaxesParser({ position: false, xmlns: false });
  const suites: Record<string, string | undefined>[] = [];
  let isJunit = false;
  let open: TestCase | undefined;
  let failure: { summary: string; text: string } | undefined;

  // Runners write XML that is not quite well formed. A case that a torn file leaves open is never reported.
  parser.on("error", () => {});
  parser.on("opentag", ({ name, attributes }) => {
    if (name === "testsuite" || name === "testsuites") isJunit = true;
    if (name === "testsuite") suites.push(attributes);
    else if (name === "testcase") open = testCase(attributes, suites);
    else if (open && name === "skipped" && open.status !== "failed") open.status = "skipped";
    else if (open && (name === "failure" || name === "error")) {
      // node:test gives a todo that fails both marks.
      if (open.status !== "skipped") open.status = "failed";
      open.failureType ??= attributes.type;
      failure = { summary: attributes.message ?? "", text: "" };
    }
  });
  const onText = (text: string): void => {
    if (failure) failure.text += text.slice(0, Math.max(MAX_FAILURE_TEXT - failure.text.length, 0));
  };
  parser.on("text", onText);
  parser.on("cdata", onText);
  parser.on("closetag", ({ name }) => {
    if (name === "testsuite") suites.pop();
    else if (open && failure && (name === "failure" || name === "error")) {
      const { summary, text } = failure;
      open.message ||= text.includes(summary) ? text : `${summary.slice(0, MAX_FAILURE_TEXT)}\n${text}`;
      failure = undefined;
    } else if (open && name === "testcase") {
      if (isJunit) onCase(open);
      open = undefined;
      failure = undefined;
    }
  });

  try {
    for await (const chunk of createReadStream(path, "utf8")) parser.write(chunk.replace(FORBIDDEN, ""));
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
  }
  return isJunit;
}

function testCase(
  attributes: Record<string, string>,
  suites: Record<string, string | undefined>[],
): TestCase {
  const { name = "", classname, file, line, status = "" } = attributes;
  // node:test gives every case the class "test".
  const hasClass = classname && classname !== "test";
  const className = detached(classname ?? "");
  const names = suites.flatMap((suite) => suite.name || []);
  return {
    suites: names,
    name: detached(name),
    className,
    group: hasClass ? className : names.join(" > "),
    file: file ?? suites.findLast((suite) => suite.file)?.file,
    line,
    status: NOT_RUN.test(status) ? "skipped" : "passed",
    message: "",
  };
}
