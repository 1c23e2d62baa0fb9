import type { Connection } from "../../extensions/mcp/connection.ts";
import { Silence } from "../../extensions/mcp/link.ts";
import type { Listed } from "../../extensions/mcp/listing.ts";
import { leftOut, type Server, serversOf } from "../../extensions/mcp/servers.ts";
import { toolOf } from "../../extensions/mcp/tools.ts";
import { isLoopback } from "../../model/http/proxy.ts";
import { sealProtected } from "../../phases/checking/protect.ts";
import type { RunContext } from "../../phases/context.ts";
import { Evidence } from "../../store/evidence.ts";
import { warnAtStart, warnOf } from "../../store/warn.ts";
import type { Tool } from "../../tools/tool.ts";
import { messageOf } from "../../util/errors.ts";

/** The tools of the run's MCP servers. A server that is broken costs a warning. */
export async function mcpTools(run: RunContext): Promise<Tool[]> {
  const { workspace, supplied, journal, mcp } = run;
  const warn = warnAtStart(journal);
  const servers = serversOf(
    { workspace, declarations: mcp.declarations, supplied: supplied.mcpServers },
    warn,
  ).filter((server) => {
    const { address } = server;
    const isCutOff =
      journal.state.settings.network === "off" && address.kind === "http" && !isLoopback(address.url);
    if (isCutOff) warn(leftOut(server, "this run has --network off."));
    return !isCutOff;
  });
  const reached = await Promise.all(
    servers.map(async (server) => {
      const connection = connectionTo(run, server);
      return { server, connection, listed: await listingOf(run, server, connection) };
    }),
  );
  run.pausing.throwIfAborted();
  const taken = new Set<string>();
  return reached.flatMap(({ server, connection, listed }) =>
    listed.map((one) =>
      toolOf(server.name, one, async (...call) => (await connection()).call(...call), taken),
    ),
  );
}

/** Asked for once a run, so that the prompt stays the same across restarts, and an unused server never runs again. */
async function listingOf(
  run: RunContext,
  server: Server,
  connection: () => Promise<Connection>,
): Promise<Listed[]> {
  const { journal, working } = run;
  const { name, setup } = server;
  const evidence = new Evidence(journal.folder);
  const known = journal.state.listings[name];
  if (known?.setup === setup) return evidence.get(known.tools);

  // It may run the project's code, and on a resume its changes would be taken for the user's.
  await sealProtected(run);
  const opened = await connection();
  const listed = await opened.list(working).catch((error) => {
    if (working.aborted) return undefined;
    // Or the user would wait for it again at every turn.
    const isGivenUp = error instanceof Silence && journal.state.kind === "conversation";
    warnOf(journal)(
      leftOut(server, `${messageOf(error)}${isGivenUp ? " A new conversation tries it again." : ""}`),
    );
    return isGivenUp ? [] : undefined;
  });
  await opened.close();
  if (listed)
    journal.record({ type: "server.listed", name, setup, tools: evidence.put(listed), count: listed.length });
  return listed ?? [];
}

/** The SDK is loaded only once a server is spoken to. */
function connectionTo(run: RunContext, server: Server): () => Promise<Connection> {
  let made: Promise<Connection> | undefined;
  return () =>
    (made ??= import("../../extensions/mcp/connection.ts").then(({ Connection }) => {
      const connection = new Connection(server, run.shell, warnOf(run.journal));
      run.mcp.connections.add(connection);
      return connection;
    }));
}
