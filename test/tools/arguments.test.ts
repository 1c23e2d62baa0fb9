import { expect, test } from "vitest";
import { parseCall, specOf } from "../../src/tools/arguments.ts";
import { GOAL_TOOLS, WORK_TOOLS } from "../../src/tools/builtin.ts";

const TOOLS = [...WORK_TOOLS, ...GOAL_TOOLS];
const parse = (name, args) =>
  parseCall(TOOLS, { id: "1", name, arguments: typeof args === "string" ? args : JSON.stringify(args) });

test.each([
  ["Read", "read_file"],
  ["functions.read_file", "read_file"],
  ["str_replace", "edit"],
  ["list_dir", "glob"],
  ["run_shell_command", "bash"],
  ["gerp", "grep"],
])("a call of %s is pointed to %s", (name, meant) => {
  expect(parse(name, {}).mistake).toBe(`There is no tool called "${name}". Did you mean "${meant}"?`);
});

test("a tool like none of ours gets the list", () => {
  expect(parse("add", {}).mistake).toContain("Choose from: read_file, glob");
});

test("each wrong name is answered with the right one, once", () => {
  expect(parse("edit", { file_path: "a", oldText: "b", why: "c" }).mistake.split("\n")).toEqual([
    "Bad arguments, so nothing was run.",
    'Write "path", not "file_path".',
    'Write "old_string", not "oldText".',
    'Leave out "why".',
    '"new_string" is missing.',
    "Call edit again. It takes: path, old_string, new_string, replace_all (optional).",
  ]);
});

test.each([
  ['{"path": "a', "not valid JSON"],
  ['["a"]', "one JSON object"],
  ["null", "one JSON object"],
  ["", '"path" is missing'],
  [{ path: null }, '"path" is missing'],
  [{ path: "a", limit: "all" }, '"limit": expected number'],
])("the arguments %j are a mistake", (args, why) => {
  expect(parse("read_file", args).mistake).toContain(why);
});

test("what has only one meaning is taken as meant, and text is never retyped", () => {
  expect(parse("read_file", { path: "7", offset: "2", limit: null }).input).toEqual({ path: "7", offset: 2 });
  expect(parse("read_file", JSON.stringify('{"path":"a"}')).input).toEqual({ path: "a" });
  expect(parse("update_plan", { steps: '["look"]' }).input.steps).toEqual([{ text: "look", status: "todo" }]);
  const edit = { path: "a", old_string: "true", new_string: "null" };
  expect(parse("edit", { ...edit, replace_all: "false" }).input).toEqual({ ...edit, replace_all: false });
});

test("limits on length are enforced, but kept out of the schema that llama.cpp makes a grammar of", () => {
  expect(JSON.stringify(TOOLS.map(specOf))).not.toMatch(/maxLength|maxItems/);
  expect(parse("update_plan", { steps: [], notes: "x".repeat(100_000) }).mistake).toContain(
    '"notes": Too big',
  );
});
