import { isAbsolute } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import * as client from "../../client/index.ts";
import { build } from "../../util/build.ts";
import { UsageError } from "../../util/errors.ts";
import { workspaceAt } from "../../util/folders.ts";
import { oneLine } from "../../util/format.ts";
import type { ChatOptions } from "../chat/session.ts";
import { readFlags } from "../flags/read.ts";
import { plain } from "../text/plain.ts";
import { serversOf, textOf } from "./inputs.ts";
import { refusal, Session } from "./session.ts";

const ABILITIES: acp.InitializeResponse = {
  protocolVersion: acp.PROTOCOL_VERSION,
  agentInfo: { name: "untildone", version: build.version },
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { embeddedContext: true },
    mcpCapabilities: { http: true },
    sessionCapabilities: { list: {}, close: {} },
  },
  authMethods: [],
};

/** Is an Agent Client Protocol agent on standard input and output, until the editor goes. */
export async function serveAcp({ flags }: { flags: Record<string, unknown> }): Promise<void> {
  const terms = readFlags(flags);
  const sessions = new Map<string, Session>();

  function sessionOf({ sessionId }: { sessionId: string }): Session {
    const session = sessions.get(sessionId);
    if (!session) throw acp.RequestError.sessionNotFound(sessionId);
    return session;
  }

  async function close(id: string): Promise<void> {
    const session = sessions.get(id);
    sessions.delete(id);
    await session?.close();
  }

  function add(
    editor: acp.AgentContext,
    asked: acp.NewSessionRequest,
    own: Partial<ChatOptions> = {},
  ): Session {
    const mcpServers = serversOf(asked.mcpServers);
    const session = new Session(editor, { ...terms, here: folderOf(asked.cwd), mcpServers, ...own });
    sessions.set(session.id, session);
    return session;
  }

  const stdio = acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin));
  const connection = acp
    .agent({ name: "untildone" })
    .onRequest("initialize", () => ABILITIES)
    .onRequest("session/new", ({ params, client: editor }) =>
      refusing(async () => {
        const session = add(editor, params);
        const modes = await session.modes();
        // An editor drops updates for a session whose id it has yet to be given.
        setImmediate(() => session.open());
        return { sessionId: session.id, modes };
      }),
    )
    .onRequest("session/load", ({ params, client: editor }) =>
      refusing(async () => {
        const { sessionId, cwd } = params;
        const found = client.conversationAt(folderOf(cwd), sessionId);
        if (!found) throw acp.RequestError.sessionNotFound(sessionId);
        await close(sessionId);
        // The flags are for new threads: they must not undo a mode that was chosen in this one.
        const own = found === "turns" && { settings: {} };
        const session = add(editor, params, { conversation: sessionId, ...own });
        await session.open();
        return { modes: await session.modes() };
      }),
    )
    .onRequest("session/list", ({ params }) => refusing(async () => ({ sessions: listed(params.cwd) })))
    .onRequest("session/prompt", ({ params }) => sessionOf(params).prompt(textOf(params.prompt)))
    .onRequest("session/set_mode", ({ params }) => refusing(() => sessionOf(params).setMode(params.modeId)))
    .onRequest("session/close", ({ params }) => close(sessionOf(params).id))
    .onNotification("session/cancel", ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(stdio);

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => connection.close());
  await connection.closed;
  await Promise.all([...sessions.keys()].map(close));
  process.stdin.destroy();
}

function folderOf(cwd: string): string {
  if (!isAbsolute(cwd)) throw new UsageError(`cwd must be an absolute path, not "${cwd}".`);
  return workspaceAt(cwd);
}

function listed(cwd: string | null | undefined): acp.SessionInfo[] {
  return client
    .list(cwd ? folderOf(cwd) : undefined)
    .runs.filter(({ state }) => state.kind === "conversation" && (!cwd || state.workspace === folderOf(cwd)))
    .map(({ state }) => ({
      sessionId: state.id,
      cwd: cwd ?? state.workspace,
      title: oneLine(plain(state.said[0] ?? "")),
      updatedAt: state.time,
    }));
}

/** The SDK would call a user's mistake an internal error, and editors show only that. */
function refusing<T>(serve: () => Promise<T>): Promise<T> {
  return serve().catch((error) => {
    throw error instanceof UsageError ? refusal(error.message) : error;
  });
}
