import { expect, test } from "vitest";
import { workbench } from "./workbench.ts";

/** Follows "Read on with offset N" to the end, as a model would. */
async function readAll(w, path, maxBytes) {
  const lines = [];
  for (let offset = 1; offset; ) {
    const page = await w.use("read_file", { path, offset });
    expect(Buffer.byteLength(page)).toBeLessThanOrEqual(maxBytes);
    lines.push(...[...page.matchAll(/^\d+\t(.*)$/gm)].map(([, line]) => line));
    offset = Number(/Read on with offset (\d+)/.exec(page)?.[1]);
  }
  return lines;
}

test("lines are numbered, and a part says where the rest is", async () => {
  const w = workbench({ "a.txt": "\ufeffone\r\ntwo\r\nthree\r\n" });
  expect(await w.use("read_file", { path: "a.txt" })).toBe("a.txt\n1\tone\n2\ttwo\n3\tthree");
  expect(await w.use("read_file", { path: "a.txt", offset: 2, limit: 1 })).toBe(
    "a.txt\n2\ttwo\n[Lines 2-2 of 3. Read on with offset 3.]",
  );
});

test("a long file is read whole, in pages that each fit", async () => {
  const lines = Array.from({ length: 500 }, (_, index) => `é line ${index}`);
  const w = workbench({ "a.txt": lines.join("\n") }, { maxBytes: 1000 });
  expect(await readAll(w, "a.txt", 1000)).toEqual(lines);
});

test("all of a line that is too long to show can still be read", async () => {
  const line = Array.from({ length: 2000 }, (_, index) => `${index}é`).join();
  const w = workbench({ "min.js": `${line}\nnext\n` }, { maxBytes: 1000 });
  const first = await w.use("read_file", { path: "min.js" });
  expect(Buffer.byteLength(first)).toBeLessThanOrEqual(1000);
  expect(first).toMatch(/^min.js\n1\t0é,1é,.*\n.*cut.*\n.*offset 2/);
  expect((await readAll(w, /output:\w+/.exec(first)[0], 1000)).join("")).toBe(line);
});

test.each([
  [{ path: "path/to/math.js" }, /does not exist.*holds: math.mjs, /],
  [{ path: "math.mjs/inner" }, /does not exist/],
  [{ path: "src" }, /is a folder. List it with glob/],
  [{ path: "logo.png" }, /binary file of 3 bytes/],
  [{ path: "math.mjs", offset: 9 }, /has only 1 line\./],
  [{ path: "output:99" }, /There is no output:99/],
])("reading %j fails, and says why", async (args, why) => {
  const w = workbench({ "math.mjs": "one\n", "src/a": "", "logo.png": Buffer.of(137, 0, 1) });
  await expect(w.use("read_file", args)).rejects.toThrow(why);
});

test("an empty file is said to be empty", async () => {
  expect(await workbench({ a: "" }).use("read_file", { path: "a" })).toBe("a is empty.");
});
