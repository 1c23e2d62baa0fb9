import type { IncomingMessage } from "node:http";
import { text as textOf } from "node:stream/consumers";
import { build } from "../../util/build.ts";
import { codeOf, messageOf } from "../../util/errors.ts";
import { timerMs } from "../../util/quantities.ts";
import { type Connection, withoutCredentials } from "../credentials.ts";
import { diagnose } from "../diagnose.ts";
import { type Failure, ModelFailure, type ModelRequest } from "../model.ts";
import { send } from "./send.ts";
import { SilenceWatch } from "./silence.ts";

/** How long to wait, after the end of a reply, for usage that may never come. */
const USAGE_SECONDS = 5;
const MAX_EVENT_BYTES = 8e6;
const TAIL_BYTES = 512;
const MAX_STREAM_BYTES = 128e6;
const HUNG_UP = ["ECONNRESET", "EPIPE"];
/** An SDK adds its own provider's ambient key and ids, which must not reach another. Only these are kept. */
const SDK_HEADERS = ["content-type", "anthropic-version"];

/** The SDK swallows this line, which some servers send in place of a finish reason. */
const END_MARK = /\ndata: ?\[DONE\]/;

/** What gathers a stream's events into a reply. */
export interface Receiver {
  take(event: unknown): void;
  /** The server has said that the stream is over. */
  takeEndMark?(): void;
  /** The provider has said why the reply ended, so only its usage can still come. */
  hasEnded(): boolean;
  /** It is not worth listening to any longer. */
  isRunaway(): boolean;
}

/** What an SDK's client is made with: it builds the request and parses the stream, and we do the rest. */
export interface ClientOptions {
  apiKey: string;
  maxRetries: 0;
  timeout: number;
  logLevel: "off";
  fetch(url: string | URL | Request, init?: RequestInit): Promise<Response>;
}

/** One request and its stream. Every way in which it can go wrong comes out as a `ModelFailure`. */
export class Exchange {
  readonly #failed = new AbortController();
  readonly #signal = this.#failed.signal;
  readonly #watch: SilenceWatch;
  #response: IncomingMessage | undefined;
  #eventBytes = 0;
  #hasEndMark = false;

  constructor(
    private readonly connection: Connection,
    private readonly request: ModelRequest,
    private readonly receiver: Receiver,
  ) {
    this.#watch = new SilenceWatch(connection.idleSeconds, (reason) =>
      this.#failed.abort(this.#lost(`${reason} (see --idle-timeout)`, true)),
    );
  }

  /** Gives each event to the receiver, until the stream ends or the reply runs away. */
  async read(open: (options: ClientOptions) => Promise<AsyncIterable<unknown>>): Promise<void> {
    const { receiver } = this;
    const fetch: ClientOptions["fetch"] = (url, init) =>
      this.#fetch(new URL(String(url)), new Headers(init?.headers), String(init?.body)).catch((error) => {
        // The SDKs would replace the error with a vaguer one.
        this.#failed.abort(this.#explain(error));
        throw error;
      });
    // Not `AbortSignal.any`, which keeps each request's objects until a full collection.
    const { signal } = this.request;
    const abort = (): void => this.#failed.abort(signal.reason);
    signal.addEventListener("abort", abort);
    try {
      if (signal.aborted) abort();
      const options = {
        apiKey: "unused",
        maxRetries: 0,
        timeout: timerMs(Number.POSITIVE_INFINITY),
        logLevel: "off",
        fetch,
      } as const;
      for await (const event of await open(options)) {
        this.#watch.heardEvent();
        this.#eventBytes = 0;
        receiver.take(event);
        if (receiver.isRunaway()) return;
        if (receiver.hasEnded()) this.#watch.shorten(USAGE_SECONDS);
      }
      // The SDKs end an aborted stream as if it were whole.
      this.#signal.throwIfAborted();
      if (this.#hasEndMark) receiver.takeEndMark?.();
    } catch (error) {
      // A server that leaves the connection open after its last line has still finished.
      if (this.#hasEndMark && this.#signal.aborted) receiver.takeEndMark?.();
      // Whatever goes wrong after a reply's end costs only its usage.
      if (receiver.hasEnded() && !signal.aborted) return;
      signal.throwIfAborted();
      this.#signal.throwIfAborted();
      throw this.#explain(error);
    } finally {
      signal.removeEventListener("abort", abort);
      this.#watch.stop();
      if (!this.#response?.complete) this.#response?.destroy();
    }
  }

  async #fetch(url: URL, offered: Headers, body: string): Promise<Response> {
    const fromSdk = [...offered].filter(([name]) => SDK_HEADERS.includes(name));
    const headers = {
      ...Object.fromEntries(fromSdk),
      "user-agent": `untildone/${build.version}`,
      "x-untildone-run": this.request.run,
      "x-untildone-phase": this.request.phase,
      ...(this.request.attempt && { "x-untildone-attempt": String(this.request.attempt) }),
      ...this.connection.credentials,
    };
    const response = await send(url, { headers, body, signal: this.#signal });
    this.#response = response;
    this.#watch.heardByte();
    const status = response.statusCode ?? 0;
    if (status < 300 && !/json|html/.test(response.headers["content-type"] ?? ""))
      return new Response(this.#chunks(response));
    const text = await textOf(this.#chunks(response));
    // A few servers stream under the wrong type, and a few send the whole reply at once.
    if (status < 300 && /^(data|event):/m.test(text)) return new Response(text);
    if (status < 300 && text.includes('"choices"'))
      return new Response(`data: ${text.replace(/[\r\n]/g, "")}\n\n`);
    if (status >= 300 || text.includes('"error"')) throw this.#refused(text, status, response.headers);
    // Such as a hotel's sign-in page, or a URL that lacks its /v1.
    throw this.#unreachable("what came is no stream of events", false);
  }

  async *#chunks(response: IncomingMessage): AsyncGenerator<Uint8Array> {
    let total = 0;
    let tail = "";
    for await (const chunk of response as AsyncIterable<Buffer>) {
      this.#watch.heardByte();
      total += chunk.length;
      this.#eventBytes += chunk.length;
      if (total > MAX_STREAM_BYTES || this.#eventBytes > MAX_EVENT_BYTES) {
        const limits = `${MAX_EVENT_BYTES / 1e6} MB an event, ${MAX_STREAM_BYTES / 1e6} MB in all`;
        throw this.#failure(`sent more than any reply holds (${limits}). Check the server.`, {
          kind: "fatal",
        });
      }
      tail = (tail + chunk.subarray(-TAIL_BYTES).toString("latin1")).slice(-TAIL_BYTES);
      this.#hasEndMark ||= END_MARK.test(tail);
      if (this.#hasEndMark) this.#watch.shorten(USAGE_SECONDS);
      yield chunk;
    }
  }

  #explain(error: unknown): ModelFailure {
    if (error instanceof ModelFailure) return error;
    // Both SDKs throw an error that comes in mid-stream with its body under this name.
    const body = error instanceof Error && "error" in error ? error.error : undefined;
    if (body) return this.#refused(JSON.stringify(body), 200, {});
    return this.#lost(codeOf(error) ?? messageOf(error), this.#response !== undefined);
  }

  #refused(text: string, status: number, headers: IncomingMessage["headers"]): ModelFailure {
    const { connection } = this;
    return diagnose({ status, headers, text: withoutCredentials(text, connection.credentials) }, connection);
  }

  #lost(why: string, billed: boolean): ModelFailure {
    if (!this.#response) return this.#unreachable(why, billed);
    return this.#failure(`broke off its reply: ${why}.`, { kind: "outage", billed, suspect: { named: [] } });
  }

  #unreachable(why: string, billed: boolean): ModelFailure {
    // A server can crash or hang on one request, and a gateway can hang up on it or answer with a page.
    const wasReached = billed || this.#response !== undefined || HUNG_UP.includes(why);
    return this.#failure(`does not answer at ${this.connection.baseUrl}: ${why}.`, {
      kind: "unreachable",
      billed,
      ...(wasReached && { suspect: { named: [] } }),
    });
  }

  #failure(what: string, failure: Failure): ModelFailure {
    return new ModelFailure(`${this.connection.name} ${what}`, failure);
  }
}
