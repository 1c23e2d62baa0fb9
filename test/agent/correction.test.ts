import { expect, test } from "vitest";
import { correctionFor } from "../../src/agent/correction.ts";

const TOOLS = [
  { name: "read_file", parameters: { properties: { path: {} } } },
  { name: "bash", parameters: { properties: { command: {} } } },
];
const answerTo = (text) => correctionFor([{ role: "assistant", text, calls: [] }], TOOLS);

test.each([
  '<tool_call>[{"name": "read_file", "arguments": {"path": "a"}}]</tool_call>',
  'Let me look.\n```json\n{\n  "name": "read_file",\n  "parameters": {"path": "a"}\n}\n```',
  "<function=bash>\n<parameter=command>ls</parameter>",
  '[read_file(path="a")]',
  'bash({"command": "ls"})',
  'I will look. <invoke name="bash">\n<parameter name="command">ls</parameter></invoke>',
  'Looking.<｜tool▁call▁begin｜>function<｜tool▁sep｜>bash\n```json\n{"command": "ls"}\n```',
  '<|channel|>commentary to=functions.bash <|message|>{"command":"ls"}',
  "<read_file>\n<path>a</path>\n</read_file>",
  "First: <x>bash<arg_key>command</arg_key><arg_value>ls</arg_value>",
  'Action: bash\nAction Input: {"command": "ls"}',
  '<bash command="ls" />',
])("%j is a call written as text", (text) => {
  expect(answerTo(text)).toContain("written as text");
});

test.each([
  'I called read_file(path="a"), and it was empty.',
  "The parser now takes a `<tool_call>` tag.",
  '{"name": "get_weather", "arguments": {}}',
  '{"name": "bash", "version": "5.2"}',
  "To try it:\n```bash\ncommand=ls ./run\n```",
  '`bash({"command": "ls"})` is what I ran.',
])("%j is an answer", (text) => {
  expect(answerTo(text)).toBeUndefined();
});

test("a model that cannot do better is let go after two corrections, and is corrected again in its next turn", () => {
  const empties = (count) => Array(count).fill({ role: "assistant", text: "", calls: [] });
  expect([1, 2, 3, 4].map((count) => correctionFor(empties(count), TOOLS) !== undefined)).toEqual([
    true,
    true,
    false,
    true,
  ]);
});
