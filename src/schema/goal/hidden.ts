/** A shorter line of a command, such as `fi`, could as well be anything. */
const SHORTEST_LINE = 6;

/** `text` without any line of these hidden checks' commands. */
export function withoutHidden(commands: readonly string[], text: string): string {
  return commands
    .flatMap((command) => command.split("\n").map((line) => line.trim()))
    .filter(({ length }) => length >= SHORTEST_LINE)
    .reduce((rest, line) => rest.replaceAll(line, "[hidden]"), text);
}
