import { type Command, Option } from "commander";
import { goalSettings } from "../../schema/goal/spec.ts";
import { type Declared, declaredIn, type FlagGroup, flagName } from "../../schema/setting.ts";
import { Settings } from "../../schema/settings/schema.ts";
import { takesListAt } from "../../util/schema-parts.ts";

type Group = FlagGroup | "Budget";

/** Gives a command the flags of these groups, as the settings declare them. `readFlags` reads their values. */
export function addRunFlags(command: Command, groups: Group[]): void {
  const settings = declaredIn({ ...goalSettings, ...Settings.shape });
  for (const group of groups) {
    if (group === "Budget") addFlags(command, "Budget, over all restarts", budgetFlags(command));
    if (group === "Checks") addFlags(command, group, checkFlags());
    const taken = settings.filter(
      ({ flag }) => flag?.group === group && !flag.except?.includes(command.name()),
    );
    addFlags(command, group, taken.flatMap(flagsFor));
  }
}

/** Adds the flags under a heading of the command's help. */
export function addFlags(command: Command, heading: string, flags: Option[]): void {
  for (const option of flags) command.addOption(option.helpGroup(`${heading}:`));
}

export function flag(syntax: string, description: string): Option {
  return new Option(syntax, description);
}

function repeatable(syntax: string, description: string): Option {
  return flag(syntax, `${description} (repeatable)`).argParser((value: string, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);
}

function flagsFor({ key, schema, help, default: usual, flag: info }: Declared): Option[] {
  const syntax = [flagName(key), info?.value].join(" ").trim();
  const description = (usual ? `${help} (default: ${usual})` : help).replaceAll("`", "");
  const option = (takesListAt(schema, []) ? repeatable : flag)(syntax, description);
  return info?.off ? [option, flag(flagName(`no_${key}`), info.off)] : [option];
}

function checkFlags(): Option[] {
  return [
    repeatable("--verify <command>", "a command that must pass; by default, the project's tests"),
    flag("--check-timeout <time>", "how long one check may take (default: 30m)"),
  ];
}

function budgetFlags(command: Command): Option[] {
  const rounds = flag("--max-rounds <count>", "rounds of work, each followed by the checks");
  return [
    flag("--max-time <time>", "such as 90m (default: 8h)"),
    flag("--max-cost <usd>", "in US dollars (default: 20, where the price is known)"),
    flag("--max-tokens <count>", "such as 5M; cached ones count"),
    flag("--max-steps <count>", "model replies (default: 2000)"),
    ...(command.name() === "exec" ? [] : [rounds]),
  ];
}
