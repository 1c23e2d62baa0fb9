import { findRun } from "../../../runtime/catalog.ts";
import type { Invocation } from "../action.ts";
import { readFlags } from "../flags/read.ts";
import { inForeground } from "../foreground.ts";

export async function resume({ here, args, flags }: Invocation): Promise<number> {
  const request = { kind: "resume", ...readFlags(flags) } as const;
  return (await inForeground(findRun(here, args[0], "goal"), request, flags)).code;
}
