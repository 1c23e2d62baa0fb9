import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf } from "../../../util/errors.ts";
import { oneLine } from "../../../util/format.ts";
import { AgentFailure, type AgentProgram, type Invocation } from "../program.ts";
import { failureOf } from "../stream.ts";
import { Updates } from "./acp-updates.ts";

/** How long an agent gets to put its session away, once its input is closed. */
const EXIT_SECONDS = 2;

/** Any agent that speaks the Agent Client Protocol on its standard input and output. */
export function acpAgent(line: string): AgentProgram {
  return {
    name: `"${oneLine(line, 40)}"`,
    reports: ["steps", "cost"],
    async run(invocation) {
      const program = invocation.start(line);
      const updates = new Updates(invocation.transcript);
      const stream = acp.ndJsonStream(
        Writable.toWeb(program.stdin),
        Readable.toWeb(program.stdout) as ReadableStream<Uint8Array>,
      );
      const talk = acp
        .client({ name: "untildone" })
        .onNotification(acp.methods.client.session.update, ({ params }) => updates.take(params.update))
        .onRequest(acp.methods.client.session.requestPermission, ({ params }) =>
          permit(invocation, updates, params),
        )
        .connectWith(stream, (agent) => prompt(agent, invocation, updates));
      await talk.catch(() => {});
      program.stdin.end();
      await program.stop(EXIT_SECONDS);
      return talk.catch(async (error) => {
        if (error instanceof AgentFailure) throw error;
        throw error instanceof acp.RequestError
          ? new AgentFailure(wordsOf(error))
          : failureOf(await program.ended);
      });
    },
  };
}

async function prompt(agent: acp.ClientContext, invocation: Invocation, updates: Updates): Promise<string> {
  const sessionId = await openSession(agent, invocation);
  invocation.signal.throwIfAborted();
  invocation.signal.addEventListener("abort", () => {
    agent.notify(acp.methods.agent.session.cancel, { sessionId }).catch(() => {});
  });
  updates.begin();
  const { stopReason } = await agent.request(acp.methods.agent.session.prompt, {
    sessionId,
    prompt: [{ type: "text", text: invocation.prompt }],
  });
  if (stopReason === "cancelled") throw new AgentFailure("It cancelled its turn.");
  const reply = await updates.end();
  return stopReason === "refusal" ? `BLOCKED: ${reply || "The agent refused to go on."}` : reply;
}

async function openSession(
  agent: acp.ClientContext,
  { session, workspace, transcript }: Invocation,
): Promise<string> {
  const { agentCapabilities: can } = await agent.request(acp.methods.agent.initialize, {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  const place: acp.NewSessionRequest = { cwd: workspace, mcpServers: [] };
  const { resume, load, new: open } = acp.methods.agent.session;
  if (session === undefined) {
    const { sessionId } = await agent.request(open, place);
    if (can?.sessionCapabilities?.resume || can?.loadSession) transcript.session(sessionId);
    return sessionId;
  }
  const again = { ...place, sessionId: session };
  await (can?.sessionCapabilities?.resume ? agent.request(resume, again) : agent.request(load, again)).catch(
    (error) => {
      throw error instanceof acp.RequestError
        ? new AgentFailure(wordsOf(error), { isSessionLost: true })
        : error;
    },
  );
  return session;
}

/** Nobody is there to ask, so all is allowed but a command that the run's rules forbid. */
async function permit(
  { refusalOf, signal }: Invocation,
  updates: Updates,
  { toolCall, options }: acp.RequestPermissionRequest,
): Promise<acp.RequestPermissionResponse> {
  const command = updates.commandOf(toolCall);
  const kinds = command && (await refusalOf(command)) ? ["reject_once"] : ["allow_once", "allow_always"];
  const [option] = kinds.flatMap((kind) => options.filter((option) => option.kind === kind));
  return {
    outcome:
      option && !signal.aborted
        ? { outcome: "selected", optionId: option.optionId }
        : { outcome: "cancelled" },
  };
}

/** Agents often send "Internal error", with the reason in its data. */
function wordsOf(error: acp.RequestError): string {
  return [messageOf(error), error.data === undefined ? [] : JSON.stringify(error.data)].flat().join(" ");
}
