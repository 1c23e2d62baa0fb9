import { CommanderError } from "commander";
import { codeOf, UsageError } from "../../util/errors.ts";
import { plain } from "../text/plain.ts";
import { EXIT_CODES, USAGE_EXIT_CODE } from "./exit-codes.ts";
import { createProgram } from "./program.ts";

/** Does what the command line says, and sets the exit code. Only a bug of ours is thrown. */
export async function runCommand(args: string[]): Promise<void> {
  try {
    const [role = ""] = args;
    if (process.send && /^_(supervise|pursue|job)$/.test(role))
      await (await import("./roles.ts")).playRole(role);
    else await createProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
    } else if (
      error instanceof UsageError ||
      (error instanceof Error && /^E[A-Z]+$/.test(codeOf(error) ?? ""))
    ) {
      process.stderr.write(`untildone: ${plain(error.message)}\n`);
      process.exitCode = error instanceof UsageError ? USAGE_EXIT_CODE : EXIT_CODES.failed;
    } else {
      throw error;
    }
  }
}
