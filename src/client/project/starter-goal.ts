import { stringify } from "yaml";
import { detectCommands } from "../../checks/detect.ts";

/** The text of a first goal file for this project, and the test command found for it. */
export function starterGoal(workspace: string): { text: string; tests: string | undefined } {
  const item = (command: string): string => `- ${stringify(command).trim()}`;
  const tests = detectCommands(workspace, "tests");
  const others = [...detectCommands(workspace, "types"), ...detectCommands(workspace, "lint")];
  const lines = [
    "---",
    "# The goal is met when every one of these commands passes.",
    "checks:",
    ...(tests.length > 0 ? tests.map((command) => `  ${item(command)}`) : ["  # - ./run-tests.sh"]),
    ...others.map((command) => `  # ${item(command)}`),
    "budget: { time: 8h, steps: 2000 }",
    "---",
    "Make all tests pass. Fix the code, not the tests.",
  ];
  return { text: `${lines.join("\n")}\n`, tests: tests.join(", ") || undefined };
}
