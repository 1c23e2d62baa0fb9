import * as z from "zod";
import { BatchSpec, JobList } from "../../fleet/file/spec.ts";
import { GoalSpec } from "../../schema/goal/spec.ts";
import { FileSettings } from "../../schema/settings/unstored.ts";
import { METHODS, NOTIFICATIONS } from "../rpc/methods.ts";
import { RunStatus } from "../rpc/status.ts";
import { jsonSchemaOf } from "./convert.ts";
import { MEANINGS } from "./meanings.ts";
import { Envelope, EVENTS, ServedStatus, Status } from "./stable.ts";

/** The JSON Schemas that the build writes, by the name of their file. The command never loads this. */
export function publishedSchemas(): Record<string, object> {
  return {
    event: jsonSchemaOf(anyEvent(), "An event of an untildone run"),
    status: jsonSchemaOf(Status, "The status of an untildone run"),
    settings: jsonSchemaOf(FileSettings, "untildone's settings"),
    goal: jsonSchemaOf(GoalSpec, "The front matter of an untildone goal file"),
    batch: jsonSchemaOf(z.union([BatchSpec, JobList]), "An untildone batch file"),
    "app-server": jsonSchemaOf(messages(), "A message to or from untildone app-server"),
  };
}

function anyEvent(): z.ZodType {
  const stable = Object.entries(EVENTS).map(([type, fields]) =>
    Envelope.extend({ type: z.literal(type), ...fields }).describe(MEANINGS[type as keyof typeof EVENTS]),
  );
  return z.union([...stable, Envelope.extend({ type: otherThan(EVENTS) })]);
}

function otherThan(known: object): z.ZodString {
  return z.string().meta({ not: { enum: Object.keys(known) }, description: "any other, to be ignored" });
}

/** The server's own schemas have internal fields too. */
function promised(schema: z.ZodType): z.ZodType {
  if (schema === RunStatus) return ServedStatus;
  if (schema instanceof z.ZodArray) return z.array(promised(schema.element as z.ZodType));
  if (!(schema instanceof z.ZodObject)) return schema;
  return z.object(
    Object.fromEntries(Object.entries(schema.shape).map(([key, part]) => [key, promised(part)])),
  );
}

/** A schema with an id is written once, under `$defs`, where a program can refer to it. */
function messages(): z.ZodType {
  z.globalRegistry.add(ServedStatus, { id: "status" });
  const jsonrpc = z.literal("2.0");
  const id = z.union([z.string(), z.number(), z.null()]);
  const requests = Object.entries(METHODS).map(([name, { params, description }]) => {
    const named = params.meta({ id: `${name}.params`, description });
    return z.object({
      jsonrpc,
      id: id.optional(),
      method: z.literal(name),
      params: params.safeParse({}).success ? named.optional() : named,
    });
  });
  const results = Object.entries(METHODS).map(([name, { result }]) =>
    promised(result).meta({ id: `${name}.result` }),
  );
  const idle = ServedStatus.describe(NOTIFICATIONS.idle.description ?? "");
  const notifications = Object.entries({ ...NOTIFICATIONS, event: anyEvent(), idle }).map(([name, params]) =>
    z.object({
      jsonrpc,
      method: z.literal(name),
      params: params.meta({ id: `${name}.params`, description: params.description }),
    }),
  );
  return z.union([
    z.union(requests).meta({ id: "request" }),
    z.object({ jsonrpc, id, result: z.union(results) }).meta({ id: "response" }),
    z.object({ jsonrpc, id, error: z.object({ code: z.int(), message: z.string() }) }).meta({ id: "error" }),
    z
      .union([
        ...notifications,
        z.object({ jsonrpc, method: otherThan({ ...METHODS, ...NOTIFICATIONS }), id: z.never().optional() }),
      ])
      .meta({ id: "notification" }),
  ]);
}
