// The work that every stored run is about: two files, one a round.

import { fork } from "node:child_process";
import { once } from "node:events";
import { CLI } from "../support/command.ts";
import { say } from "../support/script.ts";

export const CHECK = `echo 1..2
for n in 1 2; do
  if test -f "$1-$n.txt"; then echo "ok $n - has $1-$n"; else echo "not ok $n - has $1-$n"; failed=1; fi
done
exit \${failed:-0}
`;

export const objectiveOf = (name: string): string => `Write the files of <${name}>`;

/**
 * A model that goes by the conversation alone, so it writes the second file only if the first is in its history.
 * `interfere(file)` may answer in its place, and `review` answers reviews.
 */
export function errandModel(
  interfere: (file: string) => object | undefined = () => undefined,
  review = () => say("No concerns."),
) {
  const begun: string[] = [];
  const script = (request) => {
    if (request.phase === "review") return review();
    if (request.phase !== "act") return say("1. Write the next file");
    const last = request.messages.at(-1);
    if (last.role === "tool") return say("Written.");
    const [, name] = /<(\w+)>/.exec(request.text.slice(request.text.indexOf("Write the files of")));
    const round = new Set(JSON.stringify(request.body).match(/content-\d/g)).size + 1;
    const file = `${name}-${round}.txt`;
    begun.push(file);
    // The server would number calls from 1 again, as no provider does.
    const call = {
      id: `${name}_${round}`,
      name: "write",
      args: { path: file, content: `content-${round}\n` },
    };
    return interfere(file) ?? { calls: [call], thinking: `${file} is next.` };
  };
  return { script, begun };
}

/** Gives a job to the built command as a fleet's worker does, which spares these tests a Temporal server. */
export function fleetAttempt(home: string, env: Record<string, string>, turn: number) {
  const run = "f1ee7f1ee7";
  const job = {
    ...{ name: "far", run, repo: `${home}/origin.git`, isCheckout: false, folder: "", start: "origin/main" },
    ...{ needs: [], buildsOn: [], budget: {}, settings: {} },
    goal: { objective: objectiveOf("far") },
    overrides: { checks: [{ run: "sh check.sh far" }] },
  };
  const spent = { steps: 0, rounds: 0, tokens: 0, cost: 0, seconds: 0 };
  const remoteState = { remote: `${home}/remote.git`, ref: `refs/untildone/runs/${run}`, turn };
  const child = fork(CLI, ["_job"], { cwd: home, env, execArgv: [] });
  child.send({ job, share: {}, spent, results: [], remoteState });
  let last: object | undefined;
  child.on("message", (news: object | string) => {
    if (typeof news === "string" || "spent" in news) return;
    last = news;
    child.disconnect();
  });
  return { pause: () => child.send("pause"), news: once(child, "exit").then(() => last) };
}
