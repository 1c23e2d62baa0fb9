// Our own time and memory for many local jobs, on Linux: npm run build && npx tsx bench/batch.ts [JOBS [AT_ONCE]]
// The model answers at once and the check takes milliseconds, so with one job at a time all of the time is ours.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { unlessMissing } from "../src/util/errors.ts";
import { isolated, untildone } from "../test/support/command.ts";
import { commitAll, git, makeFolder, removeFolder, writeFiles } from "../test/support/files.ts";
import { say, write } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";

const JOBS = Number(process.argv[2] ?? 200);
const AT_ONCE = process.argv[3] ?? "1";
const MOST = { secondsAJob: 1, growthMb: 15 * Number(AT_ONCE) };
const TICKS_A_SECOND = 100;

const home = makeFolder();
const project = join(home, "project");
const goals = Array.from({ length: JOBS }, (_, index) => `write the answer ${index}`);
writeFiles(project, { "answer.txt": "41\n", "check.sh": "grep -q 42 answer.txt\n" });
commitAll(project);
const jobs = [{ name: "job", repo: "project", verify: "sh check.sh", matrix: { goal: goals } }];
writeFiles(home, { "batch.yaml": JSON.stringify({ budget: { steps: JOBS * 10 }, jobs }) });
const server = await scriptedServer(
  ({ phase, messages }) =>
    phase === "act" && messages.at(-1).role !== "tool" ? write("answer.txt", "42\n") : say("1. Write it"),
  { remember: false },
);

try {
  const [began, cpuBefore] = [performance.now(), childrensCpuSeconds()];
  const env = isolated(home, { UNTILDONE_MODEL: "scripted", OPENAI_BASE_URL: server.url });
  // Where it is set, Node reads the certificates at every start, whatever the program.
  delete env.NODE_EXTRA_CA_CERTS;
  const batch = untildone(["batch", "batch.yaml", "--jobs", AT_ONCE, "--json"], { cwd: home, env });
  const marks: { at: number; mb: number }[] = [];
  for await (const line of createInterface(batch.stdout)) {
    const { type, status } = JSON.parse(line);
    if (type === "job.changed" && status === "running")
      marks.push({ at: performance.now(), mb: residentMb(batch.pid) });
    else if (type === "job.changed" && status !== "done") console.error(line);
  }
  const { exitCode, stderr } = await batch;
  const [seconds, cpu] = [(performance.now() - began) / 1000, childrensCpuSeconds() - cpuBefore];
  const branches = git(project, "branch", "--list", "untildone/*").split("\n").length;
  if (exitCode !== 0 || branches !== JOBS)
    throw new Error(`Exit ${exitCode}, with ${branches} branches. ${stderr}`);

  console.log(
    `${JOBS} jobs: ${(seconds / JOBS).toFixed(2)} s a job, and ${(cpu / JOBS).toFixed(2)} s of CPU in all processes`,
  );
  const size = Math.floor(JOBS / 4);
  const peaks = [0, 1, 2, 3].map((quarter) => {
    const part = marks.slice(quarter * size, (quarter + 1) * size);
    const each = (part.at(-1).at - part[0].at) / 1000 / (part.length - 1);
    const peak = Math.max(...part.map(({ mb }) => mb));
    console.log(
      `quarter ${quarter + 1}: ${each.toFixed(2)} s a job, and at most ${peak.toFixed(0)} MB in the batch and its job processes`,
    );
    return peak;
  });
  if (seconds / JOBS > MOST.secondsAJob || peaks[3] - peaks[0] > MOST.growthMb) process.exitCode = 1;
} finally {
  server.close();
  removeFolder(home);
}

function residentMb(pid: number): number {
  const read = (path: string): string => unlessMissing(() => readFileSync(`/proc/${path}`, "utf8")) ?? "";
  const children = read(`${pid}/task/${pid}/children`).split(" ").filter(Boolean);
  const kilobytes = [pid, ...children].map((one) =>
    Number(/VmRSS:\s*(\d+)/.exec(read(`${one}/status`))?.[1] ?? 0),
  );
  return kilobytes.reduce((sum, one) => sum + one) / 1024;
}

/** Of every process below this one that has ended and been waited for. */
function childrensCpuSeconds(): number {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return (Number(fields[13]) + Number(fields[14])) / TICKS_A_SECOND;
}
