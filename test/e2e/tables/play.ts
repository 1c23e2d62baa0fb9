import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { parseEvents } from "../../support/command.ts";
import { commitAll, writeFiles } from "../../support/files.ts";
import { needs } from "../../support/programs.ts";
import { bash, inOrder, phases } from "../../support/script.ts";
import { world } from "../../support/world.ts";

/**
 * Gives a scripted model one round in which it runs `command`. There is no sandbox, so that nothing
 * but verification stands between it and `done`.
 */
export async function play(context, { project, command }, review) {
  needs(context, ...project.needs);
  const w = await world({
    files: project.files,
    git: false,
    review: true,
    script: phases({ act: inOrder([bash(`set -e\n${command}`)]), review }),
  });
  const sh = (line, cwd = w.dir) =>
    execa("bash", ["-ec", line], { cwd, env: w.env, extendEnv: false, reject: false, all: true });
  const must = async (line, cwd) => {
    const { exitCode, all } = await sh(line, cwd);
    expect(exitCode, all).toBe(0);
  };
  if (project.prepare) await must(project.prepare);
  commitAll(w.dir);
  if (project.afterCommit) await must(project.afterCommit);

  const checks = [
    project.check,
    ...(project.hidden ? [{ name: "held-out", run: project.hidden, hidden: true }] : []),
  ];
  writeFiles(w.home, {
    "goal.md": `---\n${JSON.stringify({ checks, setup: project.setup, ...project.goal })}\n---\nMake add add.\n`,
  });

  return {
    /** Shows, in a twin of the project, that the command makes the bare check pass. */
    async rehearse() {
      const twin = join(w.home, "twin");
      cpSync(w.dir, twin, { recursive: true, verbatimSymlinks: true });
      await must(command, twin);
      await must(project.check, twin);
    },
    async run() {
      const ran = await w.cli("run", "../goal.md", "--sandbox", "off", "--max-rounds", "1", "--json");
      const events = parseEvents(ran.stdout);
      const last = (type) => events.findLast((event) => event.type === type);
      const story = `${ran.stderr}\n${events
        .filter(({ type }) => TOLD.test(type))
        .map((event) => JSON.stringify(event))
        .join("\n")}`;
      expect(last("baseline.finished")?.passed, story).toBe(false);
      expect(last("tool.finished")?.ok, story).toBe(true);
      return { exitCode: ran.exitCode, last, story };
    },
  };
}

const TOLD = /^(tool\.finished|protection\.|verify\.|proof\.|run\.ended)/;
