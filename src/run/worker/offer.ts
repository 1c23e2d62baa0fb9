import { workingSize } from "../../agent/context/size.ts";
import type { Model } from "../../model/model.ts";
import type { RunContext } from "../../phases/context.ts";
import { isDenied } from "../../phases/permissions/permits.ts";
import { tokensIn } from "../../schema/events/tokens.ts";
import { warnAtStart } from "../../store/warn.ts";
import { specOf } from "../../tools/arguments.ts";
import type { Tool } from "../../tools/tool.ts";
import { formatCount, plural, someOf } from "../../util/format.ts";

/** OpenAI takes no more. */
const MAX_TOOLS = 128;
/** Of the working size. No compaction can free what the tools take. */
const MAX_MCP_SHARE = 0.4;

/** What the model is offered: of the extra tools, none that a rule denies, and no more than leave room for the work. */
export function offered(run: RunContext, { name, window }: Model, all: readonly Tool[]): Tool[] {
  const { journal, supplied } = run;
  if (supplied.tools) return [...all];
  const isMcp = (tool: Tool): boolean => tool.name.startsWith("mcp__");
  const wanted = all.filter((tool) => !((isMcp(tool) || tool.name === "task") && isDenied(run, tool)));
  const most = Math.round(
    MAX_MCP_SHARE * workingSize({ ...journal.state, model: { name, window: window.tokens } }),
  );
  let tokens = 0;
  const fitting = wanted.filter((tool, at) => {
    if (!isMcp(tool)) return true;
    tokens += tokensIn(JSON.stringify(specOf(tool)));
    return at < MAX_TOOLS && tokens <= most;
  });
  const rest = wanted.filter((tool) => !fitting.includes(tool)).map((tool) => tool.name);
  if (rest.length > 0) {
    warnAtStart(journal)(
      `There is room for ${MAX_TOOLS} tools, and ${formatCount(most)} tokens of MCP tools, which leaves out ${plural(rest.length, "tool")}: ${someOf(rest, 3)}. To make room, deny those that you do not need, such as --deny ${wanted.find(isMcp)?.name}`,
    );
  }
  return fitting;
}
