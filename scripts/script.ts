import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { codeOf, messageOf, UsageError } from "../src/util/errors.ts";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
const CLI = join(ROOT, "dist/cli.js");

/** Runs a script's body for its exit code. A mistake of the user's gets its sentence, and no stack trace. */
export async function main(body: () => Promise<number>): Promise<void> {
  try {
    if (!existsSync(CLI)) throw new UsageError("The command is not built yet. Run: npm run build");
    // npm moves to the package's root, but paths were typed where the user stands.
    process.chdir(process.env.INIT_CWD ?? ".");
    process.exitCode = await body();
  } catch (error) {
    if (!(error instanceof UsageError || codeOf(error)?.startsWith("ERR_PARSE_ARGS"))) throw error;
    console.error(messageOf(error));
    process.exitCode = 2;
  }
}

/** A scratch folder with a state folder of its own, so that trials stay out of the user's list of runs. */
export class Scratch {
  readonly folder: string;
  readonly workspace: string;
  readonly state: string;

  constructor(purpose: string, parent = tmpdir()) {
    this.folder = realpathSync(mkdtempSync(join(parent, `untildone-${purpose}-`)));
    this.workspace = join(this.folder, "project");
    this.state = join(this.folder, "state");
  }

  /** Runs the built command on the workspace, in view of the user. Gives its exit code. */
  async show(args: string[], env: NodeJS.ProcessEnv = {}): Promise<number> {
    return (await this.#start(args, env, "inherit")).exitCode ?? 1;
  }

  /** Runs the built command on the workspace, and gives what it printed. */
  async read(args: string[]): Promise<{ exitCode?: number; stdout: string; stderr: string }> {
    const { exitCode, stdout = "", stderr = "" } = await this.#start(args, {}, "pipe");
    return { exitCode, stdout, stderr };
  }

  #start(args: string[], env: NodeJS.ProcessEnv, output: "inherit" | "pipe") {
    return execa(process.execPath, [CLI, "-C", this.workspace, ...args], {
      env: { UNTILDONE_HOME: this.state, ...env },
      stdio: ["ignore", output, output],
      reject: false,
    });
  }
}
