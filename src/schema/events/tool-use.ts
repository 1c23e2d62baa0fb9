import * as z from "zod";
import { StoredImage } from "./conversation.ts";
import { event } from "./envelope.ts";

const call = { thread: z.string(), call: z.string() };

export const Answer = z.enum(["approved", "denied"]);
export type Answer = z.infer<typeof Answer>;

export const Scope = z.enum(["once", "run"]);
export type Scope = z.infer<typeof Scope>;

export const toolEvents = [
  /** `output` is the id under which the whole result is stored. */
  event("tool.started", { ...call, name: z.string(), summary: z.string(), output: z.string() }),
  /** `remedy` tells the user how to let such a call through, where there is a way. */
  event("tool.refused", {
    ...call,
    name: z.string(),
    summary: z.string(),
    reason: z.string(),
    remedy: z.string().optional(),
    /** The question that nobody answered. `remedy` then answers it. */
    question: z.string().optional(),
  }),
  /** Recorded before a file tool writes, so that a resume can tell by the hash whether it did. */
  event("file.writing", {
    ...call,
    path: z.string(),
    hash: z.string(),
    creates: z.literal(true).optional(),
  }),
  event("tool.finished", {
    ...call,
    name: z.string(),
    ok: z.boolean(),
    text: z.string(),
    output: z.string(),
    images: z.array(StoredImage).optional(),
    /** Another agent's call has made a new file. Our own tools say so in `file.writing`. */
    creates: z.literal(true).optional(),
    /** A pause or a kill cut the call short. */
    interrupted: z.literal(true).optional(),
  }),
  /** The files whose hooks this process runs. */
  event("hooks.loaded", { files: z.array(z.string()) }),
  event("hook.started", { event: z.string(), command: z.string() }),
  /** A hook has objected, so the run cannot be done before another round. */
  event("done.held", { event: z.string(), reason: z.string() }),
  /** `tools` names the stored list, which holds for as long as the MCP server's `setup` stays the same. */
  event("server.listed", { name: z.string(), setup: z.string(), tools: z.string(), count: z.number() }),
  event("approval.requested", {
    /** The same question always has the same id. */
    id: z.string(),
    subject: z.string(),
    detail: z.string(),
    /** Hashes of what an answer for the run applies to. */
    covers: z.array(z.string()),
    until: z.string(),
    /** The protected paths that a yes frees, for the rest of the run. */
    frees: z.array(z.string()).optional(),
    /** The call that it holds up, if it is about one. */
    about: z.object(call).optional(),
    /** `detail` is the lines that the call would remove and add. */
    diff: z.literal(true).optional(),
  }),
  event("approval.answered", {
    id: z.string(),
    answer: Answer,
    scope: Scope,
    note: z.string().optional(),
    /** The question's. */
    subject: z.string().optional(),
  }),
  /** The user has taken back an answer for the whole run. */
  event("approval.withdrawn", { id: z.string(), answer: Answer, subject: z.string() }),
  /** No answer came. `waited` is false if nobody was attached. The question can still be answered. */
  event("approval.lapsed", { id: z.string(), waited: z.boolean() }),
  /** An answer that was given while the run was not waiting for it has now been acted on. */
  event("approval.used", { id: z.string() }),
] as const;
