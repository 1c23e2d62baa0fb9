import { existsSync } from "node:fs";
import { join } from "node:path";
import { caveatsOf, chooseAgent, paymentNotes } from "../../agent/outside/choose.ts";
import { diagnoseAgent } from "../../agent/outside/diagnose.ts";
import { AgentFailure, type AgentProgram } from "../../agent/outside/program.ts";
import { fixFor, reasonOf } from "../../agent/outside/recovery.ts";
import { runAgent } from "../../agent/outside/run-agent.ts";
import { TranscriptWriter } from "../../agent/outside/transcript-writer.ts";
import { shellFor } from "../../run/shell.ts";
import { learnRunSecrets } from "../../run/worker/secrets.ts";
import { fallbackSettings } from "../../schema/fold/agent.ts";
import { EMPTY_STATE } from "../../schema/fold/state.ts";
import { formatDuration, oneLine, shellWord } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import { type Finding, orProblem, type Probe, type SetUp } from "./probe.ts";

const PATIENCE_SECONDS = 120;
const name = "agent";

/** The agents that the settings name, under the sandbox and with the login that a run would give them. */
export const agentProbe: Probe = async (setUp) => {
  const both = [setUp.settings, fallbackSettings(setUp.settings)];
  return (
    await Promise.all(both.map((settings) => orProblem(name, () => examine({ ...setUp, settings }))))
  ).flat();
};

async function examine(setUp: SetUp): Promise<Finding[]> {
  const { settings } = setUp;
  if (settings.agent === undefined) return [];
  const program = await chooseAgent(settings.agent, settings);
  const [{ status, detail }, notes] = await Promise.all([trial(program, setUp), paymentNotes(settings)]);
  const login: Finding[] =
    notes.length > 0 ? [{ name: "login", status: "ok", detail: notes.join("\n") }] : [];
  return [
    { name, status, detail: maskSecrets(detail) },
    ...login,
    { name: "limits", status: "warning", detail: caveatsOf(program, settings).join("\n") },
  ];
}

/** One tiny job, to see that it is signed in and can run a command. */
async function trial(program: AgentProgram, setUp: SetUp): Promise<Omit<Finding, "name">> {
  await learnRunSecrets(setUp.workspace);
  const shell = await shellFor(setUp, () => {});
  const started = performance.now();
  const signal = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  try {
    const mark = join(shell.temp, "ready");
    const reply = await runAgent(
      { ...setUp, program, shell },
      {
        prompt: `This tests a connection. Run this one command, do nothing else, and reply "ready": touch ${shellWord(mark)}`,
        session: undefined,
        transcript: new TranscriptWriter({
          recorder: { state: EMPTY_STATE, record() {} },
          onText() {},
          onStep() {},
        }),
        signal,
        refusalOf: async () => undefined,
      },
    );
    const took = formatDuration((performance.now() - started) / 1000);
    return existsSync(mark)
      ? { status: "ok", detail: `${program.name} ran a command in ${took}` }
      : {
          status: "problem",
          detail: `${program.name} answered "${oneLine(reply, 60)}" and did not run the command that it was given.`,
        };
  } catch (error) {
    if (signal.aborted)
      return {
        status: "problem",
        detail: `${program.name} did not finish in ${formatDuration(PATIENCE_SECONDS)}.`,
      };
    if (!(error instanceof AgentFailure)) throw error;
    const [reason, diagnosis] = [reasonOf(program, error), diagnoseAgent(error)];
    return diagnosis.kind === "limit"
      ? { status: "warning", detail: `${reason} A run would wait for that.` }
      : { status: "problem", detail: `${reason} ${fixFor(program, diagnosis) ?? ""}`.trim() };
  } finally {
    await shell.close();
  }
}
