import { stringify } from "yaml";
import { detectCommand } from "../../checks/detect.ts";

/** The text of a first goal file for this project, and the test command found for it. */
export function starterGoal(workspace: string): { text: string; tests: string | undefined } {
  const item = (command: string): string => `- ${stringify(command).trim()}`;
  const tests = detectCommand(workspace, "tests");
  const others = [detectCommand(workspace, "types"), detectCommand(workspace, "lint")];
  const lines = [
    "---",
    "# The goal is met when every one of these commands passes.",
    "checks:",
    tests ? `  ${item(tests)}` : "  # - ./run-tests.sh",
    ...others.flatMap((command) => (command ? `  # ${item(command)}` : [])),
    "budget: { time: 8h, steps: 2000 }",
    "---",
    "Make all tests pass. Mend the code, not the tests.",
  ];
  return { text: `${lines.join("\n")}\n`, tests };
}
