import { oneLine } from "../util/format.ts";

/** What programs print when the fault is around the code, and not in it. */
const SIGNS = [
  /^.*(ECONNREFUSED|Connection refused|could not connect to|Can't connect to|Cannot connect to the Docker daemon).*/im,
  /^.*(ENOTFOUND|EAI_AGAIN|Name or service not known|Temporary failure in name resolution).*/m,
  /^.*(password authentication failed|Access denied for user|database "[^"]+" does not exist).*/m,
  /^.*\b[A-Z][A-Z\d]*(_[A-Z\d]+)+\W{0,2} (environment variable )?(is not set|not set|must be set|is required|is missing).*/m,
  /^.*([Mm]issing|[Ss]et the|[Rr]equired) (required )?(env(ironment)? var(iable)?s?\b|[A-Z][A-Z\d_]+ env(ironment)? var).*/m,
  /^.*KeyError: '[A-Z][A-Z\d]*(_[A-Z\d]+)+'.*/m,
  /^.*No space left on device.*/m,
];

/** The line of a failing check's output which shows that its surroundings are broken, if one does. */
export function environmentFault(output: string): string | undefined {
  const sign = SIGNS.map((pattern) => pattern.exec(output)?.[0]).find(Boolean);
  return sign && oneLine(sign, 160);
}
