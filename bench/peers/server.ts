import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { frame } from "../../test/support/scripted-server.ts";
import { chat } from "../../test/support/wires/chat.ts";
import { responses } from "../../test/support/wires/responses.ts";

/** How each contender's request for a summary can be told from a step's. */
const WANTS_SUMMARY = /context summarization assistant|CONTEXT CHECKPOINT COMPACTION/;

export interface Request {
  /** From the end of the last reply, or from the contender's start, to the end of this request. */
  waitedMs: number;
  body: Buffer;
  purpose: "act" | "plan" | "review" | "compact";
}

export type Answer =
  { command: string } | { text: string } | { status: number; retrySeconds: number } | "silence";
export type Script = (request: Request) => Answer | Promise<Answer>;

export interface Server {
  url: string;
  /** Starts the clock for the first request. */
  startClock(): void;
  close(): void;
}

/**
 * A model that takes no time: whatever it does lies between a request and its reply, when the clock is stopped.
 * It speaks the tests' wires, and counts a token for every four bytes, so that everyone has to compact.
 */
export async function serve(script: Script, shell: { tool: string; argument: string }): Promise<Server> {
  let since = 0;
  let calls = 0;
  const server = createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => []);
    const waitedMs = performance.now() - since;
    if (incoming.method !== "POST" || chunks.length === 0) return void response.writeHead(404).end();

    const body = Buffer.concat(chunks);
    const phase = incoming.headers["x-untildone-phase"] as Request["purpose"] | undefined;
    const purpose = phase ?? (WANTS_SUMMARY.test(body.toString()) ? "compact" : "act");
    const answer = await script({ waitedMs, body, purpose });
    if (answer === "silence") return;
    if ("status" in answer) {
      response.writeHead(answer.status, {
        "content-type": "application/json",
        "retry-after": answer.retrySeconds,
      });
      response.end(JSON.stringify({ error: { message: `Scripted error ${answer.status}` } }));
    } else {
      const json = "command" in answer && JSON.stringify({ [shell.argument]: answer.command });
      const reply = {
        text: "text" in answer ? answer.text : "",
        calls: json ? [{ id: `call_${++calls}`, name: shell.tool, json }] : [],
        usage: { input: Math.ceil(body.length / 4), output: 20, cached: 0, written: 0, reasoning: 0 },
      };
      const { middle, end } = (incoming.url?.endsWith("/responses") ? responses : chat).stream(
        reply,
        "plain",
      );
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end([...middle, ...end].map(frame).join(""));
    }
    since = performance.now();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    startClock: () => {
      since = performance.now();
    },
    close: () => server.close().closeAllConnections(),
  };
}
