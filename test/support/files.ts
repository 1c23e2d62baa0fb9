import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execaSync } from "execa";

export function makeFolder() {
  return realpathSync(mkdtempSync(join(tmpdir(), "untildone-test-")));
}

export function removeFolder(folder) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

export function writeFiles(root, files) {
  mkdirSync(root, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

export function git(cwd, ...args) {
  return execaSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd })
    .stdout;
}

export function commitAll(cwd) {
  git(cwd, "init", "--quiet", "--initial-branch=main");
  git(cwd, "add", "--all");
  git(cwd, "commit", "--quiet", "--allow-empty", "--message=Start");
}
