import { chmodSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { workbench } from "./workbench.ts";

const WIDE = ["é", "漢", "😀", "\u2028"];
const FRENCH = "Le menu du café est dans la salle, et les clients de la maison le lisent.";
const ENCODINGS = {
  "UTF-8": { letters: WIDE, bytes: (text) => Buffer.from(text) },
  "UTF-8 with a BOM": { letters: WIDE, bytes: (text) => Buffer.from(`\ufeff${text}`) },
  "UTF-16LE": { letters: WIDE, bytes: (text) => Buffer.from(`\ufeff${text}`, "utf16le") },
  "UTF-16BE": { letters: WIDE, bytes: (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16() },
  // Accents stand among letters, as in words. Long runs of them look like another script, and are refused.
  "Latin-1": { letters: ["aé", "ßa", "a\xffa"], bytes: (text) => Buffer.from(`${FRENCH} ${text}`, "latin1") },
};

const textOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((all) => all.join(""));

describe.each(Object.entries(ENCODINGS))("in %s", (_, { letters, bytes }) => {
  test("an edit keeps every byte outside it, and the mode, whatever the line ends", async () => {
    const w = workbench();
    const file = join(w.workspace, "a");
    const around = textOf(...letters, "a", " ", "\t", "\n", "\r\n", "\r");
    const inside = textOf(...letters, "b", "\n", "\r\n");
    const put = textOf(...letters, "c", "$&", "$1", "\\");
    const modes = fc.constantFrom(0o600, 0o644, 0o664, 0o755, 0o777);
    const keepsTheRest = fc.asyncProperty(
      around,
      inside,
      put,
      around,
      modes,
      async (head, old, added, tail, mode) => {
        writeFileSync(file, bytes(`${head}<${old}>${tail}`));
        chmodSync(file, mode);
        await w.use("edit", {
          path: "a",
          old_string: `<${old.replaceAll("\r\n", "\n")}>`,
          new_string: added,
        });
        expect(w.bytes("a")).toEqual(bytes(head + added + tail));
        expect(statSync(file).mode & 0o777).toBe(mode);
      },
    );
    await fc.assert(keepsTheRest, { seed: 1, numRuns: 60 });
    expect(readdirSync(w.workspace)).toEqual(["a"]);
  });

  test("new lines from edit and write take the file's line ends, and write keeps its encoding", async () => {
    const w = workbench({ a: bytes("one\r\ntwo\r\n") });
    await w.use("edit", { path: "a", old_string: "one\n", new_string: "é\nhalf\n" });
    expect(w.bytes("a")).toEqual(bytes("é\r\nhalf\r\ntwo\r\n"));
    const shown = (await w.use("read_file", { path: "a" })).replace(/^a\n|^\d+\t/gm, "");
    await w.use("write", { path: "a", content: `${shown}\nthree\n` });
    expect(w.bytes("a")).toEqual(bytes("é\r\nhalf\r\ntwo\r\nthree\r\n"));
  });
});

test("a letter that Latin-1 cannot hold is refused, not mangled", async () => {
  const before = Buffer.from("café\n", "latin1");
  const w = workbench({ a: before });
  await expect(w.use("edit", { path: "a", old_string: "café", new_string: "漢" })).rejects.toThrow(
    "cannot write",
  );
  expect(w.bytes("a")).toEqual(before);
});

test("text that occurs twice is changed only with replace_all", async () => {
  const w = workbench({ a: "x\r\ny\nx\r\n" });
  const args = { path: "a", old_string: "x", new_string: "z" };
  await expect(w.use("edit", args)).rejects.toThrow("occurs 2 times in a, at lines 1, 3");
  await w.use("edit", { ...args, replace_all: true });
  expect(w.read("a")).toBe("z\r\ny\nz\r\n");
});

test("matches that overlap are as ambiguous as any others", async () => {
  const w = workbench({ a: "}\n}\n}\n" });
  await expect(w.use("edit", { path: "a", old_string: "}\n}", new_string: "}" })).rejects.toThrow("2 times");
});

describe("an edit that misses changes nothing, and explains", () => {
  const SOURCE = 'import "x";\n\nfunction add(a, b) {\n\treturn a - b;\n}\n\nconst last = 1;\n';
  test.each([
    [
      "a wrong word",
      "function add(x, y) {\n\treturn x - y;",
      "z",
      /nearest text is at line 3:\nfunction add\(a, b\) \{\n\treturn a - b;$/,
    ],
    ["part of a line", "a * b;", "z", /at line 4:\n\treturn a - b;$/],
    ["other spacing", "    return a-b;", "z", /Only its spacing differs.*line 4:\n\treturn a - b;$/],
    [
      "copied line numbers",
      "4\t\treturn a - b;\n5\t}",
      "z",
      /Line numbers are not part.*\n\treturn a - b;\n\}$/,
    ],
    ["line numbers in the new text", "\treturn a - b;\n}", "4\t\treturn a + b;\n5\t}", /line numbers in it/],
    ["double escapes", "b) {\\n\\treturn", "z", /escaped twice.*\nb\) \{\n\treturn$/],
    ["a change already made", "const last = 0;", "const last = 1;", /there already.*line 7/],
    ["no change at all", "add", "add", /are the same/],
  ])("%s", async (_, old_string, new_string, explanation) => {
    const w = workbench({ a: SOURCE });
    await expect(w.use("edit", { path: "a", old_string, new_string })).rejects.toThrow(explanation);
    expect(w.read("a")).toBe(SOURCE);
  });
});

test("write makes the folders of a new file, and replaces a script without losing its mode", async () => {
  const w = workbench();
  expect(await w.use("write", { path: "bin/x/run", content: "one" })).toBe("Created bin/x/run (3 bytes).");
  chmodSync(join(w.workspace, "bin/x/run"), 0o755);
  await w.use("write", { path: "bin/x/run", content: "two" });
  expect([w.read("bin/x/run"), statSync(join(w.workspace, "bin/x/run")).mode & 0o777]).toEqual([
    "two",
    0o755,
  ]);
  await expect(w.use("write", { path: "bin", content: "" })).rejects.toThrow("is a folder");
  await expect(w.use("write", { path: "docs/", content: "" })).rejects.toThrow("names a folder");
});

test("write refuses read_file's line numbers, but takes a table that starts with numbers", async () => {
  const w = workbench({ a: "one\ntwo\n", "b.tsv": "1\tone\n2\ttwo\n" });
  await expect(w.use("write", { path: "a", content: "1\tone\n2\t2\n" })).rejects.toThrow("line numbers");
  await w.use("write", { path: "b.tsv", content: "1\tone\n2\t2\n" });
  expect([w.read("a"), w.read("b.tsv")]).toEqual(["one\ntwo\n", "1\tone\n2\t2\n"]);
});

test("half of a surrogate pair is not written without a word", async () => {
  const w = workbench();
  expect(await w.use("write", { path: "a.txt", content: "one \ud83d" })).toContain("written as U+FFFD");
  expect(await w.use("edit", { path: "a.txt", old_string: "one", new_string: "😀" })).not.toContain("U+FFFD");
});
