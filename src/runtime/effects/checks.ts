import { resultBytes } from "../../agent/context/size.ts";
import type { CheckResult, Verdict } from "../../events/pursuit.ts";
import { runCheck } from "../../verify/run-check.ts";
import type { Site } from "../run.ts";

const MAX_DIGEST_BYTES = 6000;

export async function runChecks(run: Site, tree: string, signal: AbortSignal): Promise<Verdict> {
  const { state } = run.journal;
  const checks = state.goal?.checks ?? [];
  const digestBytes = Math.min(MAX_DIGEST_BYTES, resultBytes(state, checks.length));
  const site = {
    cwd: run.workspace,
    shell: run.shell,
    outputs: run.outputs,
    functions: run.supplied.functions ?? {},
    signal,
    digestBytes,
  };
  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries())
    results.push(await runCheck(check, `${state.seq}-${index + 1}`, site));
  return { tree, results, passed: results.every(({ passed }) => passed) };
}
