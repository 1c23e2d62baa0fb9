import type { Command } from "commander";
import { workspaceAt } from "../../util/folders.ts";

/** A command as it was typed. */
export interface Invocation<Flags = Record<string, unknown>> {
  /** The real path of the folder that it works in. */
  here: string;
  args: string[];
  flags: Flags & { json?: boolean };
}

/** Gives the exit code, if that is not 0. */
export type Handler<Flags> = (invocation: Invocation<Flags>) => unknown;

/** An action for commander that loads its handler on demand. */
export function action<Flags>(load: () => Promise<Handler<Flags>>): (this: Command) => Promise<void> {
  return async function (this: Command): Promise<void> {
    refuseSwallowedFlags(this);
    const { C: folder = ".", ...flags } = this.optsWithGlobals();
    const handler = await load();
    const code = await handler({
      here: workspaceAt(folder),
      args: this.args,
      flags: flags as Invocation<Flags>["flags"],
    });
    if (typeof code === "number") process.exitCode = code;
  };
}

/** With an empty variable, `--verify $CHECK --detach` would spend a night on the check `--detach`. */
function refuseSwallowedFlags(command: Command): void {
  for (const option of command.options.filter(({ required }) => required)) {
    const values: unknown[] = [command.getOptionValue(option.attributeName())].flat();
    const next = command.options.find(({ long }) => long !== undefined && values.includes(long));
    if (next) command.error(`error: ${option.long} needs a value before ${next.long}: ${option.flags}`);
  }
}
