import { UsageError } from "../../../util/errors.ts";
import { servePage } from "../../page/server.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

export async function serve({ here, flags }: Invocation<{ port?: string }>): Promise<void> {
  const { port = "0", json } = flags;
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new UsageError(`--port: expected a number from 0 to 65535, such as 8800, not "${port}"`);
  const url = await servePage(here, Number(port));
  if (json) return printJson({ url });
  print([
    line(`The page is at ${url}`, "strong"),
    line("Keep that address to yourself: whoever has it can steer your runs.", "quiet"),
    line("Ctrl+C stops the page. The runs go on.", "quiet"),
  ]);
}
