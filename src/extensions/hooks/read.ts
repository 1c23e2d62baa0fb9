import { dirname } from "node:path";
import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { Groups, type Handler } from "../../schema/settings/hooks.ts";
import { PROJECT_FILES } from "../../store/settings/file.ts";
import type { Warn } from "../../store/warn.ts";
import { configFolder } from "../../util/folders.ts";
import { shellWord } from "../../util/format.ts";
import type { Declaration } from "../declared.ts";
import { declaredEntries } from "../entries.ts";
import { expand, variablesOf } from "../launch.ts";
import type { Place } from "../place.ts";
import { HOOK_EVENTS, type Hook, type HookEvent } from "./hook.ts";
import { switchedOffBy } from "./switch.ts";

const SLIP = 2;
/** It only calls the user to Claude Code's window, so nothing is lost without it. */
const NOT_MISSED = "Notification";

/** The hooks of these files, in the order written. Whatever of theirs will not run costs a warning. */
export function hooksOf(declarations: readonly Declaration[], place: Place, warn: Warn): Hook[] {
  const foreign = new Set<string>();
  const hooks = declarations.flatMap((declaration) => {
    const { name: file, source } = declaration;
    const isForUsAlone = PROJECT_FILES.includes(file) || dirname(file) === configFolder();
    const offBy = isForUsAlone ? undefined : switchedOffBy(declaration, place);
    if (offBy) {
      // A model may have written the project's switch.
      if (source.project) warn(`The hooks of ${file} do not run, because ${offBy} has disableAllHooks.`);
      return [];
    }
    const schemaOf = (name: string): ReturnType<typeof schemaFor> => {
      const schema = schemaFor(name, isForUsAlone);
      if (!schema && name !== NOT_MISSED) foreign.add(name);
      return schema;
    };
    return declaredEntries(declaration, "hooks", schemaOf, warn).flatMap(([event, groups]) =>
      hooksIn(groups, { event: event as HookEvent, declaration }, place.workspace, warn),
    );
  });
  if (foreign.size > 0)
    warn(`Hooks for ${[...foreign].join(", ")} are left out: untildone has no such event.`);
  return hooks;
}

function hooksIn(
  groups: z.output<typeof Groups>,
  { event, declaration }: Pick<Hook, "event" | "declaration">,
  workspace: string,
  warn: Warn,
): Hook[] {
  const variables = variablesOf(declaration.source, workspace);
  return groups.flatMap(({ matcher, hooks }) =>
    hooks.flatMap((handler) => {
      if (handler.type === "command")
        return { ...handler, event, matcher, line: lineOf(handler, variables), declaration };
      warn(
        `${declaration.name}: a ${event} hook of the type "${handler.type}" is left out. Only commands are run.`,
      );
      return [];
    }),
  );
}

/** A file that is shared with Claude Code may name events that only it has. A slip of the pen is no such event. */
function schemaFor(name: string, isForUsAlone: boolean): z.ZodType<z.output<typeof Groups>> | undefined {
  if (HOOK_EVENTS.some((event) => event === name)) return Groups;
  const meant = HOOK_EVENTS.find((event) => distance(event.toLowerCase(), name.toLowerCase()) <= SLIP);
  if (!meant && !isForUsAlone) return undefined;
  const advice = meant ? `Did you mean "${meant}"?` : `Choose from: ${HOOK_EVENTS.join(", ")}.`;
  return z.never({ error: `there is no such event, so its hooks never run. ${advice}` });
}

/** With `args`, the command is a program and no shell reads the words. */
function lineOf({ command = "", args }: Handler, variables: Record<string, string>): string {
  if (!args) return command;
  return [command, ...args]
    .map((word) => shellWord(expand(word, variables, (_, written) => written)))
    .join(" ");
}
