import { relative, resolve } from "node:path";
import * as z from "zod";
import { KNOWN_AGENTS } from "../../../schema/settings/agent.ts";
import { AgentFailure, type AgentProgram } from "../program.ts";
import { commandLine, failureOf, readEvents, Text } from "../stream.ts";
import type { AgentCall } from "../transcript-writer.ts";
import { CodexUsage, usageOnDisk } from "./codex-usage.ts";

const item = { id: z.string(), status: z.string().optional() };

const Action = z.discriminatedUnion("type", [
  z.object({ ...item, type: z.literal("command_execution"), command: z.string(), aggregated_output: Text }),
  z.object({
    ...item,
    type: z.literal("file_change"),
    changes: z.array(z.object({ path: z.string(), kind: Text })),
  }),
  z.object({ ...item, type: z.literal("web_search"), query: Text }),
  z.object({
    ...item,
    type: z.literal("mcp_tool_call"),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z.object({ content: Text }).nullish(),
    error: z.object({ message: Text }).nullish(),
  }),
]);
type Action = z.output<typeof Action>;

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({
    type: z.literal(["item.started", "item.completed"]),
    item: z.union([Action, z.object({ type: z.literal("agent_message"), text: z.string() })]),
  }),
  z.object({ type: z.literal("turn.completed"), usage: CodexUsage }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

/** Codex, through `codex exec --json`. Its stream does not say which calls came in one reply, so each is a step. */
export const codex: AgentProgram = {
  name: KNOWN_AGENTS.codex,
  command: "codex",
  reports: ["steps", "tokens"],
  advice: { install: "npm install -g @openai/codex", signIn: "codex login" },
  async run(invocation) {
    const { transcript, session, model, effort, workspace } = invocation;
    const line = commandLine(
      ...["codex", "exec", "--json", "--skip-git-repo-check"],
      // One sandbox cannot always start inside another.
      ["--sandbox", invocation.needsOwnSandbox ? "workspace-write" : "danger-full-access"],
      ["--model", model],
      ["--config", effort && `model_reasoning_effort="${effort}"`],
      ["resume", session],
      "-",
    );
    let [thread, said] = [session, ""];
    let last: string | AgentFailure | undefined;
    const count = (): void => {
      const usage = thread && usageOnDisk(thread);
      if (usage) transcript.total({ usage });
    };

    const end = await readEvents(invocation.start(line, invocation.prompt), Event, (event) => {
      switch (event.type) {
        case "thread.started":
          thread = event.thread_id;
          return transcript.session(thread);
        case "turn.completed":
          last = said;
          return transcript.total({ usage: event.usage });
        case "turn.failed":
          last = new AgentFailure(event.error.message);
          return;
      }
      const { item } = event;
      if (item.type === "agent_message") {
        said = item.text;
        return event.type === "item.completed" ? transcript.stream(said) : undefined;
      }
      const { agentCall, result } = describe(item, workspace);
      if (!transcript.isOpen(item.id)) {
        count();
        transcript.step(said, [agentCall]);
        said = "";
      }
      if (event.type === "item.completed")
        transcript.result(item.id, (item.status ?? "completed") === "completed", result);
    });
    if (typeof last === "string") return last;
    count();
    throw last ?? failureOf(end);
  },
};

function describe(action: Action, workspace: string): { agentCall: AgentCall; result: string } {
  const { id } = action;
  switch (action.type) {
    case "command_execution": {
      const { command } = action;
      const summary = /^\S*sh -l?c (['"]?)(.*)\1$/s.exec(command)?.[2];
      return {
        agentCall: { id, name: "shell", input: { command }, summary },
        result: action.aggregated_output,
      };
    }
    case "file_change": {
      const summary = action.changes
        .map(({ kind, path }) => `${kind} ${relative(workspace, resolve(workspace, path))}`)
        .join(", ");
      // The stream leaves the patch out. Without the id, every patch to one file would look like a loop.
      return {
        agentCall: { id, name: "apply_patch", input: { id, changes: action.changes }, summary },
        result: summary,
      };
    }
    case "web_search":
      return { agentCall: { id, name: "web_search", input: { id, query: action.query } }, result: "" };
    case "mcp_tool_call":
      return {
        agentCall: { id, name: `mcp__${action.server}__${action.tool}`, input: action.arguments },
        result: action.error?.message ?? action.result?.content ?? "",
      };
  }
}
