import type { RunContext } from "../../phases/context.ts";
import { hiddenPaths } from "../../phases/permissions/sandbox-policy.ts";
import { withoutHidden } from "../../schema/goal/hidden.ts";
import type { Tool } from "../../tools/tool.ts";
import { isInside, resolveInside } from "../../workspace/paths.ts";

/** Keeps hidden checks from a tool: it cannot read what only they use, and no result of it quotes their commands. */
export function hiding({ workspace, journal }: RunContext): (tool: Tool) => Tool {
  const { goal } = journal.state;
  if (!goal?.checks.some(({ hidden }) => hidden)) return (tool) => tool;
  const paths = hiddenPaths(journal.state);
  const isHidden = (path: string): boolean =>
    !path.startsWith("output:") && paths.some((hidden) => isInside(hidden, resolveInside(workspace, path)));
  const commands = goal.checks.flatMap(({ hidden, run }) => (hidden && run ? run : []));
  const hide = (text: string): string => withoutHidden(commands, text);

  return (tool) => ({
    ...tool,
    async run(input, context) {
      const { path } = input as { path?: unknown };
      if (typeof path === "string" && isHidden(path)) throw new Error(`${path} belongs to a hidden check.`);
      const isUnreadable = (file: string): boolean => isHidden(file) || context.isUnreadable?.(file) === true;
      const result = await tool.run(input, { ...context, isUnreadable });
      return typeof result === "string" ? hide(result) : { ...result, text: hide(result.text) };
    },
  });
}
