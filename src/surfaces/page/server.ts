import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { codeOf, UsageError } from "../../util/errors.ts";
import { Session } from "../rpc/session.ts";
import { refusalOf } from "./access.ts";
import { pageDocument, refusalDocument } from "./document.ts";
import { PAGE_METHODS } from "./methods.ts";

const HOST = "127.0.0.1";
const MOST_BYTES = 1024 * 1024;
const PING_MS = 30_000;

/** Serves the page, and JSON-RPC to it over a WebSocket, until the process ends. Gives the page's address. */
export async function servePage(here: string, port: number): Promise<string> {
  const token = randomBytes(24).toString("hex");
  const { headers, html } = pageDocument();
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MOST_BYTES });

  const server = createServer((request, response) => {
    const refusal = refusalOf(request, "/", token);
    if (!refusal) response.writeHead(200, headers).end(html);
    else if (request.headers.accept?.includes("text/html"))
      response.writeHead(refusal.status, headers).end(refusalDocument(refusal.reason));
    else response.writeHead(refusal.status, { "content-type": "text/plain" }).end(`${refusal.reason}\n`);
  });
  server.on("upgrade", (request, socket, head) => {
    const refusal = refusalOf(request, "/rpc", token);
    if (!refusal) return sockets.handleUpgrade(request, socket, head, (peer) => converse(peer, here));
    socket.on("error", () => socket.destroy());
    socket.end(`HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}\r\n\r\n`, () => socket.destroy());
  });
  return `http://${HOST}:${await listen(server, port)}/?token=${token}`;
}

function converse(peer: WebSocket, here: string): void {
  const session = new Session({
    here,
    methods: PAGE_METHODS,
    send: (message) => new Promise((resolve) => peer.send(JSON.stringify(message), () => resolve())),
  });
  // A page that has vanished behind a tunnel must not go on counting as a person who could approve.
  let hasAnswered = true;
  const pings = setInterval(() => {
    if (!hasAnswered) return peer.terminate();
    hasAnswered = false;
    peer.ping();
  }, PING_MS);
  peer.on("pong", () => {
    hasAnswered = true;
  });
  peer.on("message", (data) => session.receive(String(data)));
  peer.on("error", () => peer.terminate());
  peer.on("close", () => {
    clearInterval(pings);
    void session.end();
  });
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, HOST), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const why = { EADDRINUSE: "is in use", EACCES: "is not allowed to this user" }[codeOf(error) ?? ""];
    if (!why) throw error;
    throw new UsageError(`Port ${port} ${why}. Give another, or leave out --port for any free one.`);
  }
}
