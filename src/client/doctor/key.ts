import type { Endpoint } from "../../model/endpoint.ts";
import type { Model } from "../../model/model.ts";
import type { Finding } from "./probe.ts";

/** Of a model that could be chosen, and so has every key that it must have. */
export function keyFinding(_model: Model, { keyVariable }: Endpoint): Finding {
  if (keyVariable === undefined) return { name: "key", status: "ok", detail: "none is sent" };
  const detail = process.env[keyVariable]?.trim()
    ? `${keyVariable} is set`
    : `none is sent: ${keyVariable} is not set`;
  return { name: "key", status: "ok", detail };
}
