import { structuredPatch } from "diff";
import { revokeTrust, type TrustRequest, trustRequestAt } from "../../../client/project/trust.ts";
import { UsageError } from "../../../util/errors.ts";
import { someOf } from "../../../util/format.ts";
import { type Line, line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";

const KINDS = { hooks: "hook", mcp: "MCP server" } as const;

export async function trust({
  here,
  flags,
}: Invocation<{ revoke?: boolean; dryRun?: boolean }>): Promise<void> {
  if (flags.revoke) {
    if (flags.dryRun) throw new UsageError("Give --revoke or --dry-run, and not both.");
    revokeTrust(here);
    if (flags.json) printJson({ workspace: here, trusted: false });
    else print([line(`Nothing in ${here} is trusted. Runs that have started keep their settings.`)]);
    return;
  }

  const warn = (message: string): void => print([line(message, "warning")], process.stderr);
  const { file, keys, declared, names, held, grant } = await trustRequestAt(here, warn);
  if (!flags.dryRun) grant();
  if (flags.json) {
    const commands = declared.map(({ name, runs, scripts }) => ({ file: name, runs, scripts }));
    const changed = held.map(({ name, run }) => ({ file: name, run }));
    return printJson({
      workspace: here,
      trusted: !flags.dryRun,
      file: file?.name ?? null,
      keys,
      commands,
      changed,
    });
  }

  const granted = [
    ...keys
      .filter((key) => key !== "hooks" && key !== "mcp_servers")
      .map((key) => line(`  ${key}: ${JSON.stringify(Reflect.get(file?.settings ?? {}, key))}`)),
    ...declared.flatMap(linesOf),
    ...held.flatMap(changesIn),
  ];
  const all = [...names, ...held.map(({ name }) => name)];
  const what = `${all.join(", ")} in ${here}, until ${all.length > 1 ? "they change" : "it changes"}.`;
  const undo =
    names.length > 0 ? "To take it back: untildone trust --revoke" : "To take a change back, edit its file.";
  print([
    flags.dryRun ? line(`This would trust ${what}`) : line(`Trusted ${what}`, "good"),
    line(granted.length > 0 ? "New runs here then also take:" : "Nothing in it needs trust."),
    ...granted,
    line(flags.dryRun ? "To do so: untildone trust" : undo, "quiet"),
  ]);
}

/** Never cut: what matters in a command may stand anywhere in it. */
function linesOf({ name, runs, scripts }: TrustRequest["declared"][number]): Line[] {
  return [
    line(`  from ${name}:`),
    ...runs.map(({ kind, under, line: text, sandbox }) =>
      line(`    ${KINDS[kind]} ${under}${sandbox ? "" : ", outside the sandbox"}: ${JSON.stringify(text)}`),
    ),
    ...(scripts.length > 0 ? [line(`    with the files ${someOf(scripts, 10)}`)] : []),
  ];
}

function changesIn({ name, run, before = "", text }: TrustRequest["held"][number]): Line[] {
  const ended = (whole: string): string => whole.replace(/(?<=[^\n])$/, "\n");
  const { hunks } = structuredPatch(name, name, ended(before), ended(text), "", "", { context: 0 });
  return [
    line(`  from ${name}, as it changed during run ${run}:`),
    ...hunks.flatMap(({ lines }) => lines).map((changed) => line(`    ${changed}`)),
  ];
}
