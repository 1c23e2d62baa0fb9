import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { UsageError } from "../../util/errors.ts";
import { readTypedFile } from "../../util/typed-file.ts";

/** Lets the user change a text in their own editor, which must have the terminal to itself. */
export async function editInEditor(text: string, name: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const folder = mkdtempSync(join(tmpdir(), "untildone-"));
  const file = join(folder, name);
  try {
    writeFileSync(file, text);
    // Through the shell, as git does it, since the variable may hold flags: `code --wait`.
    const { failed, exitCode, signal } = await execa("sh", ["-c", `${editor} "$1"`, "sh", file], {
      stdio: "inherit",
      reject: false,
    });
    if (!failed) return readTypedFile(file, name);
    throw new UsageError(
      exitCode === 127
        ? `There is no editor "${editor}". Name yours in EDITOR, such as: export EDITOR=nano`
        : `The editor "${editor}" ended with ${signal ?? `status ${exitCode}`}, so nothing was changed.`,
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
