import { expect, test } from "vitest";
import { correctionFor } from "../../src/agent/correction.ts";

const answerTo = (text) => correctionFor([{ role: "assistant", text, calls: [] }], ["read_file", "bash"]);

test.each([
  '<tool_call>[{"name": "read_file", "arguments": {"path": "a"}}]</tool_call>',
  'Let me look.\n```json\n{\n  "name": "read_file",\n  "parameters": {"path": "a"}\n}\n```',
  "<function=bash>\n<parameter=command>ls</parameter>",
  '[read_file(path="a")]',
  'bash({"command": "ls"})',
])("%j is a call written as text", (text) => {
  expect(answerTo(text)).toContain("written as text");
});

test.each([
  'I called read_file(path="a"), and it was empty.',
  "The parser now takes a `<tool_call>` tag.",
  '{"name": "get_weather", "arguments": {}}',
  '{"name": "bash", "version": "5.2"}',
])("%j is an answer", (text) => {
  expect(answerTo(text)).toBeUndefined();
});
