import { linkSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { toolOf } from "../../src/extensions/mcp/tools.ts";
import { parseCall } from "../../src/tools/arguments.ts";
import { WORK_TOOLS } from "../../src/tools/builtin.ts";
import { workbench } from "./workbench.ts";

const parse = (name, args, tools = WORK_TOOLS) =>
  parseCall(tools, { id: "1", name, arguments: JSON.stringify(args) });

describe("a placeholder for code", () => {
  const functions = Array.from({ length: 30 }, (_, n) => `function f${n}() {\n  return ${n};\n}\n`);
  const source = functions.join("\n");
  const changed = "function f0() {\n  return -1;\n}\n";

  test.each([
    "// ... rest of the file unchanged ...",
    "# … existing code …",
    "/* the remaining functions stay as they are */",
    "<!-- omitted for brevity -->",
    "[rest of the file]",
    "...",
    "// el resto del archivo queda igual",
  ])("such as %s is refused by write, and the file stays", async (placeholder) => {
    for (const content of [`${changed}\n${placeholder}\n`, `${placeholder}\n${functions[29]}`]) {
      const w = workbench({ "a.js": source });
      await expect(w.use("write", { path: "a.js", content })).rejects.toThrow("would be lost");
      expect(w.read("a.js")).toBe(source);
    }
  });

  test("is refused by edit too, which still deletes what it is told to", async () => {
    const w = workbench({ "a.js": source });
    const edit = (new_string) => w.use("edit", { path: "a.js", old_string: source, new_string });
    await expect(edit(`${changed}// ... as before`)).rejects.toThrow("would be lost");
    await edit("// Moved to b.js\n");
    expect(w.read("a.js")).toBe("// Moved to b.js\n");
  });

  test("is not seen in a new comment, a spread or a rewrite, though a great loss is named", async () => {
    const write = (content) => workbench({ "a.js": source }).use("write", { path: "a.js", content });
    expect(await write(`// The rest of the app uses these...\n${source}`)).toMatch(/bytes\)\.$/);
    expect(await write("// One table.\nconst all = [\n  ...numbers,\n];\n")).toContain(
      "It had 119 lines, and now has 4.",
    );
  });
});

test.each([
  "a.js\n",
  " a.js",
  "a.js\u200b",
  '"a.js"',
  "a.js</path>",
  "src\\a.js",
  "~/a.js",
  "a.js:12",
  "A.JS",
])("write makes no second file for the path %j", async (path) => {
  const w = workbench({ "a.js": "old" });
  // Where letter case does not count, the last path is the file itself.
  const result = await w.use("write", { path, content: "new" }).catch(({ message }) => message);
  expect(result).toMatch(/^Nothing was written: the path|^Replaced A\.JS/);
  expect(readdirSync(w.workspace)).toEqual(["a.js"]);
});

test.each(["app/[id]/(shop)/page.tsx", "routes/$id.tsx", "my notes/it's é.md"])(
  "%s is an ordinary path",
  async (path) => {
    expect(await workbench().use("write", { path, content: "x" })).toMatch(/^Created/);
  },
);

test("an object is written as JSON to a JSON file, and to no other", async () => {
  const w = workbench();
  await w.use("write", { path: "c.json", content: { a: [1, null] } });
  expect(JSON.parse(w.read("c.json"))).toEqual({ a: [1, null] });
  await expect(w.use("write", { path: "c.py", content: { a: 1 } })).rejects.toThrow("expected string");
});

test("an extra argument is ignored if it is commentary, and queried if it could change the call", () => {
  for (const extra of [{ description: "Test" }, { goal: "See what is there" }])
    expect(parse("bash", { command: "ls", ...extra })).toMatchObject({
      input: { command: "ls" },
      ignored: Object.keys(extra),
    });
  expect(parse("bash", { command: "ls", cwd: "api" }).mistake).toContain('Leave out "cwd"');
  expect(parse("write", { path: "a", content: "", append: true }).mistake).toContain('Leave out "append"');
});

test.each([120_000, 30_000, 5000, 20_001])(
  "timeout_s: %i is queried before anything runs",
  async (timeout_s) => {
    await expect(workbench().use("bash", { command: "sleep 1", timeout_s })).rejects.toThrow(
      `If you meant milliseconds, send ${Math.ceil(timeout_s / 1000)}.`,
    );
  },
);

describe("an MCP tool", () => {
  const parameters = {
    type: "object",
    properties: {
      depth: { type: "integer" },
      id: { type: "string" },
      either: { type: ["string", "number"] },
      limit: { anyOf: [{ type: "number" }, { type: "null" }] },
      rows: { type: "array", items: { $ref: "#/$defs/row" } },
    },
    $defs: { row: { type: "object", properties: { on: { type: "boolean" } } } },
  };
  const mcp = (result) =>
    toolOf("s", { name: "t", description: "", parameters }, async () => result, new Set());
  const sent = (args) => parse("mcp__s__t", args, [mcp({})]).input;

  test("gets each argument in the type that its schema wants, at any depth", () => {
    expect(sent({ depth: "3", id: 7, either: "4", limit: "0.5", rows: '[{"on":"true"}]' })).toEqual({
      depth: 3,
      id: "7",
      either: "4",
      limit: 0.5,
      rows: [{ on: true }],
    });
    expect(sent({ depth: "3.5", id: null, limit: null, other: "1" })).toEqual({
      depth: "3.5",
      limit: null,
      other: "1",
    });
  });

  test("shows its structured data beside a summary, and only once", async () => {
    const shown = async (text) =>
      (await mcp({ content: [{ type: "text", text }], structuredContent: { n: 2 } }).run({}, {})).text;
    expect(await shown("Found some.")).toBe('Found some.\n{"n":2}');
    expect(await shown('{ "n": 2 }')).toBe('{ "n": 2 }');
  });
});

test("a script that is written again with LF gets LF, and any other file says how to change its line ends", async () => {
  const w = workbench({ "a.sh": "#!/bin/sh\r\necho\r\n", "b.txt": "one\r\ntwo\r\n" });
  await w.use("write", { path: "a.sh", content: "#!/bin/sh\necho\n" });
  expect(w.read("a.sh")).toBe("#!/bin/sh\necho\n");
  expect(await w.use("write", { path: "b.txt", content: "one\ntwo\n" })).toMatch(
    /nothing changed.\n.*CRLF.*perl/,
  );
  await expect(w.use("edit", { path: "b.txt", old_string: "one\r\n", new_string: "one\n" })).rejects.toThrow(
    /Nothing would change.*perl/,
  );
});

describe.each([
  ["Shift_JIS", "これはテストのためのファイルです。この行には日本語の文章があります。", "新しい値"],
  ["GB18030", "这是一个测试文件，我们在这里写了一些中文的说明。", "新的值"],
  ["windows-1251", "Это тест", "новое"],
])("new text in a %s file", (encoding, comment, added) => {
  test.each([comment.repeat(4), comment.slice(0, 2)])("is right or refused, after %s", async (head) => {
    for (const new_string of [added, "é×", "plain"]) {
      const before = iconv.encode(`// ${head}\nvalue = OLD\n`, encoding);
      const w = workbench({ a: before });
      const isEdited = await w.use("edit", { path: "a", old_string: "OLD", new_string }).catch(() => false);
      expect(iconv.decode(w.bytes("a"), encoding)).toBe(
        `// ${head}\nvalue = ${isEdited ? new_string : "OLD"}\n`,
      );
      if (new_string === "plain") expect(isEdited).toBeTruthy();
    }
  });
});

test.each(["café", "ação, já"])(
  "a short Western file that holds %s takes new accented text",
  async (word) => {
    const w = workbench({ a: iconv.encode(`${word} = OLD\n`, "windows-1252") });
    await w.use("edit", { path: "a", old_string: "OLD", new_string: "crème" });
    expect(w.bytes("a")).toEqual(iconv.encode(`${word} = crème\n`, "windows-1252"));
  },
);

test("a file that could also be Chinese takes the accents that it has, and refuses others", async () => {
  const w = workbench({ a: iconv.encode("Müller = OLD\n", "windows-1252") });
  await expect(w.use("edit", { path: "a", old_string: "OLD", new_string: "crème" })).rejects.toThrow("iconv");
  await w.use("edit", { path: "a", old_string: "OLD", new_string: "Tür" });
  expect(w.bytes("a")).toEqual(iconv.encode("Müller = Tür\n", "windows-1252"));
});

test.each([
  ["EUC-KR", "한국어"],
  ["Big5", "你好"],
  ["Shift_JIS", "テスト"],
  ["KOI8-R", "привет"],
  ["windows-1251", "Привет, мир"],
  ["windows-1253", "Καλημέρα"],
])("English text with one %s word in it is not taken for a Western file", async (encoding, word) => {
  const english = "This is the text of the file, and all of it is written in the one language.\n".repeat(20);
  const w = workbench({ a: iconv.encode(`${english}${word} OLD\n`, encoding) });
  await expect(w.use("edit", { path: "a", old_string: "OLD", new_string: "é" })).rejects.toThrow(
    "cannot write",
  );
});

test("a file that is plainly Czech is edited as Czech", async () => {
  const text =
    "Na stole je kniha, ale pro mě to není ono, protože se mi nechce číst a je to příliš dlouhé.\n";
  const w = workbench({ a: iconv.encode(`${text}OLD\n`, "windows-1250") });
  await w.use("edit", { path: "a", old_string: "OLD", new_string: "řeč" });
  expect(w.bytes("a")).toEqual(iconv.encode(`${text}řeč\n`, "windows-1250"));
});

test("a file that is plainly Shift-JIS is read and edited as Japanese", async () => {
  const text = "これはテストのためのファイルです。この行には日本語の文章があります。\n".repeat(4);
  const w = workbench({ a: iconv.encode(`${text}古い\n`, "Shift_JIS") });
  await w.use("edit", { path: "a", old_string: "古い", new_string: "新しい" });
  expect(w.bytes("a")).toEqual(iconv.encode(`${text}新しい\n`, "Shift_JIS"));
});

test("an edit to one of two hard links says that it parted them", async () => {
  const w = workbench({ a: "one" });
  linkSync(join(w.workspace, "a"), join(w.workspace, "b"));
  expect(await w.use("edit", { path: "a", old_string: "one", new_string: "two" })).toContain(
    "It was a hard link",
  );
  expect([w.read("a"), w.read("b")]).toEqual(["two", "one"]);
});

describe("a search names what it leaves out:", () => {
  test("symbolic links", async () => {
    const w = workbench({ ".ignore": "real/\n", "real/a.txt": "needle\n" });
    symlinkSync("real/a.txt", join(w.workspace, "link.txt"));
    symlinkSync("real", join(w.workspace, "lib"));
    expect(await w.use("glob", { pattern: "*.txt" })).toMatch(/^link.txt\n\[Symbolic links.*: lib\.\]$/);
    expect(await w.use("grep", { pattern: "needle" })).toMatch(/\[Symbolic links.*lib.*link.txt/);
    expect(await w.use("grep", { pattern: "needle", path: "lib" })).toBe("real/a.txt:1:needle");
  });

  test("installed packages that git does not ignore, whatever their folder is called", async () => {
    const files = ["a.py", "env3/lib/b.py", "web/node_modules/c/c.py"].map((path) => [path, "needle\n"]);
    const w = workbench({ ...Object.fromEntries(files), "env3/pyvenv.cfg": "" });
    expect(await w.use("glob", { pattern: "*.py" })).toMatch(/^a.py\n\[.*env3\/.*web\/node_modules\/\.\]$/);
    expect(await w.use("grep", { pattern: "needle" })).toMatch(/^a.py:1:needle\n\[Matches in installed/);
    expect(await w.use("grep", { pattern: "needle", path: "env3" })).toBe("env3/lib/b.py:1:needle");
    expect(await w.use("glob", { pattern: "env3/**/*.py" })).toBe("env3/lib/b.py");
  });

  test("the lines of a binary file", async () => {
    const w = workbench({ "a.dat": "x\0needle\n" });
    expect(await w.use("grep", { pattern: "needle", glob: "*.dat" })).toMatch(/^a.dat: binary file matches/);
  });
});
