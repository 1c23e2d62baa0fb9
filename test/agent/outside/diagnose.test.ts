import { expect, test } from "vitest";
import { diagnoseAgent } from "../../../src/agent/outside/diagnose.ts";
import { AgentFailure } from "../../../src/agent/outside/program.ts";

const NOW = new Date(2026, 11, 30, 14, 0, 0);
const HOUR = 3600;

test.each([
  ["You’ve hit your usage limit. Upgrade to Pro or try again at 3:15 PM.", HOUR + 16 * 60],
  ["You’ve hit your usage limit. Try again at Jan 2nd, 2027 2:00 PM.", 72 * HOUR + 60],
  ["You've hit your limit · resets 12am (Europe/London)", 10 * HOUR + 60],
  ["You've hit your weekly limit · resets Jan 1 at 2pm", 48 * HOUR + 60],
  ["5-hour limit reached ∙ resets 1pm", 23 * HOUR + 60],
  ["You’ve hit your usage limit. Try again at 1:55 PM.", undefined],
  ["You have hit your ChatGPT usage limit (plus plan). Try again in ~90 min.", 90 * 60],
  ["API Error: Request rejected (429) · Slow down", undefined],
])("a limit is waited for until the time that it names: %s", (message, seconds) => {
  expect(diagnoseAgent(new AgentFailure(message), NOW)).toEqual({ kind: "limit", seconds });
});

test("a time that the agent gave as data is believed before its words", () => {
  const failure = new AgentFailure("resets 3pm", { resetsAt: NOW.getTime() + 5000 });
  expect(diagnoseAgent(failure, NOW)).toEqual({ kind: "limit", seconds: 5 });
});

test.each([
  ["unexpected status 401 Unauthorized: no, url: http://127.0.0.1:500/v1", "signed-out"],
  ["Not logged in · Please run /login", "signed-out"],
  ["Authentication required", "signed-out"],
  ['429: {"code":"insufficient_quota"}', "no-credit"],
  ["API Error: 529 Overloaded", "outage"],
  ['503: {"message":"Check your API key"}', "outage"],
  ["stream disconnected before completion", "unreachable"],
  ["thread/resume failed: no rollout found for thread id 1", "session"],
  ["Prompt is too long", "session"],
  ["It exited with code 1: TypeError at main.js:503:7", "unknown"],
])("%s is told from other diagnosis", (message, kind) => {
  expect(diagnoseAgent(new AgentFailure(message), NOW).kind).toBe(kind);
});
