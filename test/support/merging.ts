import { writeFiles } from "./files.ts";
import { bash, call, phases, say } from "./script.ts";
import { world } from "./world.ts";

/** A job whose model runs `command`, and whose check is `verify`. */
export const doing = (name, command, verify, more = {}) => ({
  name,
  repo: "project",
  goal: `Do <<${command}>>`,
  verify,
  ...more,
});

/** Three jobs, of which the first two change the same line. */
export const ONE_CONFLICT = [
  doing("apples", "echo apples > list.txt", "grep -q apples list.txt"),
  doing("pears", "echo pears > list.txt", "grep -q pears list.txt"),
  doing("plums", "echo plums > other.txt", "grep -q plums other.txt"),
];

/** A world with a batch file. In the merge of a job the model runs `fixes[name]`, and gives up if there is none. */
export async function mergeWorld(jobs, fixes, files = { "list.txt": "nothing\n" }) {
  /** The jobs for whose merge the model was asked to act. */
  const asked = [];
  const act = ({ messages, text }) => {
    if (messages.at(-1).role === "tool") return say("Done.");
    const merged = /Merge untildone\/(\w+) into/.exec(text)?.[1];
    if (!merged) return bash(/Do <<(.*?)>>/.exec(text)[1]);
    asked.push(merged);
    return fixes[merged] ? bash(fixes[merged]) : call("report_blocked", { reason: "They cannot both hold." });
  };
  const w = await world({ files, script: phases({ act }) });
  const save = (jobs) => writeFiles(w.home, { "batch.yaml": JSON.stringify(jobs) });
  save(jobs);
  return { ...w, asked, save, batch: (...flags) => w.cli("batch", "../batch.yaml", ...flags) };
}
