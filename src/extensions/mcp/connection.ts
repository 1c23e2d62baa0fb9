import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  McpError,
  ToolSchema,
} from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { Shell } from "../../process/shell.ts";
import type { Warn } from "../../store/warn.ts";
import { build } from "../../util/build.ts";
import { messageOf } from "../../util/errors.ts";
import { formatDuration, oneLine, plural } from "../../util/format.ts";
import { timerMs } from "../../util/quantities.ts";
import { untilAborted } from "../../util/until-aborted.ts";
import { HttpTransport } from "./http.ts";
import { type Link, Silence } from "./link.ts";
import { type Listed, listedOf } from "./listing.ts";
import type { Server } from "./servers.ts";
import { ProgramTransport } from "./stdio.ts";

const START_MS = 60_000;
const PING_MS = 5000;
const MAX_PAGES = 100;
const MAX_WARNED_LOSSES = 3;
/** The protocol says 404 for a session that the server has forgotten, and many servers say 400. */
const SESSION_GONE = [400, 404];

/** Tool by tool, so that a malformed one costs none of the others. */
const Page = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

interface Session {
  client: Client;
  link: Link;
}

/** The way to one server. It is opened when it is needed, and again after the server has died. */
export class Connection {
  #session: Promise<Session> | undefined;
  #losses = 0;
  #isInUse = false;

  constructor(
    private readonly server: Server,
    private readonly shell: Shell,
    private readonly warn: Warn,
  ) {}

  async list(signal: AbortSignal): Promise<Listed[]> {
    const { client, link } = await this.#open(signal);
    if (!client.getServerCapabilities()?.tools) return [];
    const found: unknown[] = [];
    const cursors = new Set<string | undefined>();
    for (let cursor: string | undefined; !cursors.has(cursor) && cursors.size < MAX_PAGES; ) {
      cursors.add(cursor);
      const request = { method: "tools/list", params: { cursor } } as const;
      const page = await within(signal, (signal) =>
        client.request(request, Page, { signal, timeout: startMs() }),
      ).catch((error) => Promise.reject(explain(error, link, startMs())));
      found.push(...page.tools);
      cursor = page.nextCursor || undefined;
    }
    const tools = found.flatMap((tool) => ToolSchema.safeParse(tool).data ?? []);
    if (tools.length < found.length)
      this.warn(
        `The MCP server "${this.server.name}" lists ${plural(found.length - tools.length, "malformed tool")}, which cannot be used.`,
      );
    return listedOf(tools);
  }

  /** A call that may have arrived is never sent again. */
  async call(
    name: string,
    input: Record<string, unknown>,
    signal: AbortSignal,
    isRetry = false,
  ): Promise<CallToolResult> {
    const { client, link } = await this.#open(signal);
    this.#isInUse = true;
    const timeout = timerMs(this.server.timeoutSeconds);
    const request = { method: "tools/call", params: { name, arguments: input } } as const;
    try {
      return await within(signal, (signal) =>
        client.request(request, CallToolResultSchema, { signal, timeout }),
      );
    } catch (error) {
      signal.throwIfAborted();
      const isForgotten = error instanceof StreamableHTTPError && SESSION_GONE.includes(error.code ?? 0);
      if (isForgotten && link.sessionId && !isRetry) {
        link.loss = "it had forgotten the session.";
        await client.close();
        return this.call(name, input, signal, true);
      }
      const explained = explain(error, link, timeout);
      if (!isTimeout(error) && link.loss === undefined) throw explained;
      // One that is stuck is as good as dead.
      if (link.loss === undefined)
        await client.ping({ timeout: PING_MS }).catch((why) => (isTimeout(why) ? client.close() : undefined));
      throw new Error(
        `${explained.message}\nThe call may have done part of its work, and was not sent again.`,
      );
    }
  }

  /** Until the next call. */
  async close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.then(({ client }) => client.close()).catch(() => {});
  }

  #open(signal: AbortSignal): Promise<Session> {
    if (this.#session) return this.#session;
    const forget = (): boolean => {
      const isCurrent = this.#session === session;
      if (isCurrent) this.#session = undefined;
      return isCurrent;
    };
    const session = this.#connect(signal).then((opened) => {
      opened.client.onclose = () => forget() && this.#reportLoss(opened.link);
      return opened;
    });
    session.catch(forget);
    this.#session = session;
    return session;
  }

  async #connect(signal: AbortSignal): Promise<Session> {
    const { address, origin } = this.server;
    if (address.kind === "stdio" && !origin.isUnchanged())
      throw new Error(`${origin.name}, or what it starts, has changed since the user trusted it.`);
    const link: Link =
      address.kind === "stdio"
        ? new ProgramTransport(this.shell.start(address.command))
        : new HttpTransport(address.url, address.headers);
    const client = new Client({ name: "untildone", version: build.version });
    const late = AbortSignal.timeout(startMs());
    try {
      await untilAborted(() => client.connect(link, { timeout: startMs() }), AbortSignal.any([signal, late]));
      return { client, link };
    } catch (error) {
      const explained = explain(error, link, startMs());
      await link.close();
      throw explained;
    }
  }

  #reportLoss({ loss = "it stopped answering." }: Link): void {
    if (!this.#isInUse || ++this.#losses > MAX_WARNED_LOSSES) return;
    this.warn(`The MCP server "${this.server.name}" was lost, and is opened again at its next call: ${loss}`);
  }
}

/** The SDK leaves a listener on the signal of every request, so each gets its own. */
async function within<T>(signal: AbortSignal, request: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const own = new AbortController();
  try {
    return await untilAborted(() => request(own.signal), signal);
  } finally {
    if (signal.aborted) own.abort(signal.reason);
  }
}

/** As in Claude Code. A first `npx` has a download to make. */
function startMs(): number {
  return Math.max(Math.trunc(Number(process.env.MCP_TIMEOUT)) || START_MS, 1);
}

function isTimeout(error: unknown): boolean {
  if (error instanceof McpError) return error.code === ErrorCode.RequestTimeout;
  return error instanceof DOMException && error.name === "TimeoutError";
}

function explain(error: unknown, { loss }: Link, timeoutMs: number): Error {
  if (loss !== undefined) return new Error(loss);
  if (isTimeout(error)) return new Silence(`it gave no answer in ${formatDuration(timeoutMs / 1000)}.`);
  if (error instanceof StreamableHTTPError && (error.code === 401 || error.code === 403))
    return new Error(
      `it answered ${error.code}. Give it a token under "headers": a login by OAuth is not supported.`,
    );
  const status =
    error instanceof StreamableHTTPError && Number(error.code) > 0 ? `it answered ${error.code}. ` : "";
  return new Error(status + oneLine(messageOf(error) || String(error), 600));
}
