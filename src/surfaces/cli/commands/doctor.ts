import type { Finding } from "../../../client/doctor/probe.ts";
import { runProbes } from "../../../client/doctor/run-probes.ts";
import { settingsAt } from "../../../client/index.ts";
import { readFlags } from "../../flags/read.ts";
import { type Line, line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { print, printJson } from "../print.ts";

const LOOKS = { ok: ["✓", "plain"], warning: ["!", "warning"], problem: ["✗", "bad"] } as const;

export async function doctor({ here, flags }: Invocation): Promise<number> {
  const settings = await settingsAt(here, readFlags(flags).settings);
  const findings = await runProbes({ workspace: here, settings });
  const ok = findings.every(({ status }) => status !== "problem");
  if (flags.json) printJson({ ok, findings });
  else print(findings.map(findingLine));
  return ok ? 0 : EXIT_CODES.failed;
}

function findingLine({ name, status, detail }: Finding): Line {
  const [mark, tone] = LOOKS[status];
  return line(`${mark} ${name.padEnd(10)}${detail.replaceAll("\n", `\n${" ".repeat(12)}`)}`, tone);
}
