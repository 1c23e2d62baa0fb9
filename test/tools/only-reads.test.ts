import { expect, test } from "vitest";
import { onlyReads } from "../../src/tools/permits/only-reads.ts";

test.for([
  "ls -la && cat $HOME/notes | head -n 5",
  "git log --oneline -5 2>/dev/null; git -C api status",
  "find . -name '*.ts' | sort | wc -l",
  "sed -n '10,$p' a.txt",
  "node --version",
])("`%s` is sure to change nothing", (line) => {
  expect(onlyReads(line, "/project")).toBe(true);
});

test.for([
  "echo hi > a.txt",
  "ls; rm a.txt",
  "echo $(touch a.txt)",
  "find . -delete",
  "find . $(echo -delete)",
  "sort -ro a.txt a.txt",
  "sed -n 1p -i a.txt",
  "git stash",
  "git diff --output=a.txt",
  "git -c core.fsmonitor=./run.sh status",
  "./script.sh --version",
  "PATH=. ls",
  "npm test",
  "constructor",
])("`%s` may change something", (line) => {
  expect(onlyReads(line, "/project")).toBe(false);
});
