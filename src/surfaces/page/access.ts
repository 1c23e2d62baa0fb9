import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

export interface Refusal {
  status: number;
  reason: string;
}

/** Any other name could be a stranger's, pointed at this machine. Any port will do, for the sake of tunnels. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Why a request for anything but `path`, with the token, from this page or from no page, is not served. */
export function refusalOf(request: IncomingMessage, path: string, token: string): Refusal | undefined {
  const { host = "", origin } = request.headers;
  const [asked, query] = (request.url ?? "").split("?");
  if (!LOOPBACK.test(host))
    return { status: 403, reason: "This page answers only at 127.0.0.1 or localhost." };
  if (origin !== undefined && origin !== `http://${host}`)
    return { status: 403, reason: "This page takes no requests from other pages." };
  if (!isSame(new URLSearchParams(query).get("token") ?? "", token)) {
    const reason = "Open the whole address that untildone serve printed. Its token is new at each start.";
    return { status: 401, reason };
  }
  if (asked !== path) return { status: 404, reason: "There is nothing here." };
  return request.method === "GET" ? undefined : { status: 405, reason: "Only GET is served." };
}

function isSame(given: string, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(token));
}
