import { type Command, Option } from "commander";

export function flag(syntax: string, description: string): Option {
  return new Option(syntax, description);
}

export function repeatable(syntax: string, description: string): Option {
  return flag(syntax, `${description} (repeatable)`).argParser((value: string, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);
}

/** Adds the flags under a heading of the command's help. */
export function addFlags(command: Command, heading: string, flags: Option[]): void {
  for (const option of flags) command.addOption(option.helpGroup(`${heading}:`));
}
