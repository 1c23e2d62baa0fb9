import { join } from "node:path";
import { parseEvents } from "./command.ts";
import { commitAll, git, writeFiles } from "./files.ts";
import { say, write } from "./script.ts";
import { world } from "./world.ts";

/** A job's check counts its numbered files that are missing. The model writes one a round, so each round gains. */
const PROJECT = {
  "check.sh":
    'missing=0; for n in $(seq "$2"); do test -f "$1-$n.txt" || missing=$((missing + 1)); done; echo $missing\n',
};

/** A job that takes `rounds` rounds, of two steps each, after one step of planning, and then one step of review. */
export function job(name, { rounds = 1, ...more } = {}) {
  const verify = [{ run: `sh check.sh ${name} ${rounds}`, metric: { at_most: 0 } }];
  return { name, repo: "project", goal: `Number the files of job <${name}>`, verify, ...more };
}

/**
 * A model that goes by the conversation alone, and so takes up a job wherever it stopped.
 * `interfere({ name, round, request })` may answer in its place at the start of a round.
 */
export function numbering(interfere = () => undefined) {
  /** Each round that the model began, as `name-round`. */
  const begun = [];
  const script = async (request) => {
    if (request.phase === "review") return say("No concerns.");
    if (request.phase !== "act") return say("1. Write the next file");
    if (request.messages.at(-1).role === "tool") return say("Written, in the model's own words.");
    const [, name] = /job <([\w-]+)>/.exec(request.text);
    const round = new Set(JSON.stringify(request.body).match(/content-\d+/g)).size + 1;
    begun.push(`${name}-${round}`);
    return (await interfere({ name, round, request })) ?? write(`${name}-${round}.txt`, `content-${round}\n`);
  };
  return { script, begun };
}

/** A `world` with a batch file beside its project. */
export async function batchWorld({ jobs, budget, interfere, ...options }) {
  const { script, begun } = numbering(interfere);
  const w = await world({ files: PROJECT, script, review: true, ...options });
  const save = (jobs, budget) =>
    writeFiles(w.home, { "batch.yaml": JSON.stringify({ budget, jobs }, null, 2) });
  save(jobs, budget);
  return {
    ...w,
    begun,
    save,
    batch: (...flags) => w.cli("batch", "../batch.yaml", ...flags),
    /** A bare repository beside the project, with the same files or with none. */
    bare(name, { isEmpty = false } = {}) {
      git(w.home, ...(isEmpty ? ["init", "--bare", name] : ["clone", "--bare", "--quiet", w.dir, name]));
      return join(w.home, name);
    },
    checkout(name) {
      writeFiles(join(w.home, name), PROJECT);
      commitAll(join(w.home, name));
      return join(w.home, name);
    },
  };
}

/** The last event of `batch --json`, with its jobs by name. */
export function endOf({ stdout, stderr }) {
  const end = parseEvents(stdout).at(-1);
  if (end?.type !== "batch.ended") throw new Error(`The batch did not end: ${stderr}`);
  const statuses = Object.fromEntries(end.jobs.map(({ name, status }) => [name, status]));
  return { ...end, statuses, job: Object.fromEntries(end.jobs.map((job) => [job.name, job])) };
}

export function filesOn(repo, branch) {
  return git(repo, "ls-tree", "-r", "--name-only", branch).split("\n");
}
