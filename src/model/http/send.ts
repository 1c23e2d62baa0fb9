import type { IncomingMessage } from "node:http";
import { codeOf } from "../../util/errors.ts";
import { proxyFor } from "./proxy.ts";

const CONNECT_TIMEOUT_MS = 15_000;

interface Outgoing {
  headers: Record<string, string>;
  /** Without one, the request is a GET. */
  body?: string;
  signal: AbortSignal;
}

/**
 * Resolves at the response's headers. Unlike `fetch` it has no limit of five minutes on them, which a local
 * model can need, and it follows no redirect, so that a key goes only where the user sent it.
 * It also takes 40 MiB less than `fetch` with a dispatcher that lifts that limit.
 */
export async function send(url: URL, { headers, body, signal }: Outgoing): Promise<IncomingMessage> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const agent = await proxyFor(url);
  return new Promise((resolve, reject) => {
    const outgoing = request(
      url,
      { method: body === undefined ? "GET" : "POST", headers, agent, signal },
      resolve,
    );
    const timer = setTimeout(() => {
      if (outgoing.socket?.connecting === false) return;
      reject(new Error("the connection timed out"));
      outgoing.destroy();
    }, CONNECT_TIMEOUT_MS).unref();
    outgoing.on("close", () => clearTimeout(timer));
    let isAnswered = false;
    outgoing.on("response", () => {
      isAnswered = true;
    });
    outgoing.on("error", (error) => {
      // llama.cpp closes a connection just after it has offered to keep it. That is no outage.
      const wasStale =
        outgoing.reusedSocket && !isAnswered && /^(ECONNRESET|EPIPE)$/.test(codeOf(error) ?? "");
      if (wasStale) resolve(send(url, { headers, body, signal }));
      else reject(error);
    });
    outgoing.end(body);
  });
}
