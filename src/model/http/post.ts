import type { IncomingMessage } from "node:http";
import { proxyFor } from "./proxy.ts";

const CONNECT_TIMEOUT_MS = 15_000;

interface Post {
  headers: Record<string, string>;
  body: string;
  signal: AbortSignal;
}

/**
 * Resolves at the response's headers. Unlike `fetch` it has no limit of five minutes on them, which a local
 * model can need, and it follows no redirect, so that a key goes only where the user sent it.
 */
export async function post(url: URL, { headers, body, signal }: Post): Promise<IncomingMessage> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const agent = await proxyFor(url);
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method: "POST", headers, agent, signal }, resolve);
    const timer = setTimeout(() => {
      if (outgoing.socket?.connecting === false) return;
      reject(new Error("the connection timed out"));
      outgoing.destroy();
    }, CONNECT_TIMEOUT_MS).unref();
    outgoing.on("close", () => clearTimeout(timer));
    outgoing.on("error", reject);
    outgoing.end(body);
  });
}
