import type { Command, Option } from "commander";
import { createProgram } from "../../src/surfaces/cli/program.ts";
import { code, escaped, table } from "./markdown.ts";

const COMMANDS = withSubcommands(createProgram());

export function commandList(): string {
  return table(COMMANDS, {
    command: (command) => linkTo(nameOf(command)),
    does: (command) => escaped(command.description()),
  });
}

/** Each command with its own flags. The groups of flags that commands share are only linked to. */
export function commandDetails(): string {
  const sections = COMMANDS.flatMap((command) => {
    const options = visibleOptions(command);
    const own = [
      ...command.registeredArguments.map((argument) => [argument.name(), argument.description]),
      ...options.filter((option) => !groupOf(option)).map((option) => [option.flags, helpOf(option)]),
    ];
    const groups = [...new Set(options.flatMap((option) => groupOf(option) ?? []))];
    return [
      `### ${nameOf(command)}`,
      [nameOf(command), ...command.aliases()]
        .map((name) => code(`untildone ${name} ${command.usage()}`))
        .join(", or "),
      own.length > 0 &&
        table(own, { "argument or flag": ([name]) => code(name), meaning: ([, help]) => escaped(help) }),
      groups.length > 0 && `It also takes these groups of flags: ${groups.map(linkTo).join("; ")}.`,
    ];
  });
  return sections.filter(Boolean).join("\n\n");
}

export function flagGroups(): string {
  const grouped = COMMANDS.flatMap(visibleOptions).filter(groupOf);
  const sections = [...new Set(grouped.map(groupOf))].map((group) => {
    const inGroup = (option: Option): boolean => groupOf(option) === group;
    const takers = COMMANDS.filter(({ options }) => options.some(inGroup));
    const flags = new Map(grouped.filter(inGroup).map((option) => [option.flags, option]));
    return `### ${group}\n\n${table([...flags.values()], {
      flag: ({ flags }) => code(flags),
      meaning: (option) => escaped(helpOf(option)),
      "not for": ({ long }) =>
        takers
          .filter(({ options }) => !options.some((option) => option.long === long))
          .map((command) => code(nameOf(command)))
          .join(", "),
    })}`;
  });
  return sections.join("\n\n");
}

function withSubcommands(parent: Command): Command[] {
  return parent.commands.flatMap((command) => [command, ...withSubcommands(command)]);
}

function nameOf(command: Command): string {
  return command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

function visibleOptions({ options }: Command): Option[] {
  return options.filter(({ hidden }) => !hidden);
}

function groupOf({ helpGroupHeading }: Option): string | undefined {
  return helpGroupHeading?.replace(/:$/, "");
}

function helpOf(option: Option): string {
  return COMMANDS[0].createHelp().optionDescription(option);
}

function linkTo(heading: string): string {
  return `[${heading}](#${heading.toLowerCase().replaceAll(",", "").replaceAll(" ", "-")})`;
}
