import { resolve } from "node:path";
import { textAt } from "../../tools/permits/policy.ts";
import { Rule } from "../../tools/permits/rules.ts";
import type { Hook, Occasion } from "./hook.ts";

const PLAIN_NAMES = /^[\w\s|,-]+$/;

export async function fits(
  hook: Hook,
  { event, names, call }: Occasion,
  workspace: string,
): Promise<boolean> {
  if (hook.event !== event || (names && !matches(hook.matcher, names))) return false;
  return (
    hook.if === undefined || (call !== undefined && covers(new Rule(hook.if, workspace), call, workspace))
  );
}

/** As in Claude Code, plain names must match whole, and anything else is a regular expression. */
function matches(matcher: string | undefined, names: readonly string[]): boolean {
  if (!matcher || matcher === "*") return true;
  if (PLAIN_NAMES.test(matcher)) return matcher.split(/[|,]/).some((name) => names.includes(name.trim()));
  return names.some((name) => new RegExp(matcher).test(name));
}

async function covers(rule: Rule, call: NonNullable<Occasion["call"]>, workspace: string): Promise<boolean> {
  if (rule.coversTool(call)) return true;
  const path = textAt(call.input, "path");
  if (path !== undefined)
    return rule.coversPath(call.effect === "read" ? "read" : "write", resolve(workspace, path));
  const command = call.name === "bash" && rule.tool === "bash" ? textAt(call.input, "command") : undefined;
  if (command === undefined) return false;
  const { readCommandLine } = await import("../../process/syntax/command-line.ts");
  const { parts, isSound } = readCommandLine(command, workspace);
  // A guard should see the line that we could not read.
  return !isSound || parts.some(({ words }) => rule.coversCommand(words));
}
