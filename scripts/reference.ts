// What follows from the code and is kept as text: the tables of docs/reference/, and the library's types.

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { skillTool } from "../src/extensions/skills/tool.ts";
import { JobList } from "../src/fleet/file/spec.ts";
import { PRESETS } from "../src/model/presets.ts";
import { CheckSpec, GoalSpec, goalSettings } from "../src/schema/goal/spec.ts";
import { type Declared, declaredIn, flagName } from "../src/schema/setting.ts";
import { Groups } from "../src/schema/settings/hooks.ts";
import { McpServer } from "../src/schema/settings/mcp.ts";
import { Settings } from "../src/schema/settings/schema.ts";
import { unstoredSettings } from "../src/schema/settings/unstored.ts";
import { COMMANDS } from "../src/surfaces/chat/commands.ts";
import { METHODS } from "../src/surfaces/rpc/methods.ts";
import { MEANINGS } from "../src/surfaces/schemas/meanings.ts";
import { EVENTS, Status } from "../src/surfaces/schemas/stable.ts";
import { GOAL_TOOLS, WORK_TOOLS } from "../src/tools/builtin.ts";
import { proposeChecks } from "../src/tools/propose-checks.ts";
import { allowTestChanges, listRequirements, withdrawFinding } from "../src/tools/review-tools.ts";
import { task } from "../src/tools/task.ts";
import type { Tool } from "../src/tools/tool.ts";
import { commandDetails, commandList, flagGroups } from "./reference/commands.ts";
import { fieldList, fieldsOf, keyTable, objectTable } from "./reference/fields.ts";
import { libraryTypes } from "./reference/library-types.ts";
import { code, escaped, table } from "./reference/markdown.ts";

const ROOT = new URL("..", import.meta.url);
const FOLDER = "docs/reference/";
const GOAL = declaredIn(goalSettings);
const RUN = declaredIn(Settings.shape);
const JOB = [...GOAL, ...RUN.filter(({ perJob }) => perJob)];

/** In place of what a run supplies to a tool. These tools are only described, and never called. */
const unused = undefined as never;

/** A page gets one of these between `<!-- reference: NAME -->` and `<!-- end -->`. */
const SECTIONS: Record<string, string> = {
  commands: commandList(),
  "each command": commandDetails(),
  "flag groups": flagGroups(),
  "slash commands": table(COMMANDS, {
    command: ({ name, hint }) => code(`/${name} ${hint}`.trim()),
    does: ({ description }) => escaped(description),
  }),
  "goal settings": settingTable(GOAL),
  "run settings": settingTable(RUN),
  "file settings": settingTable(declaredIn(unstoredSettings)),
  "job settings": JOB.map(({ key }) => code(key)).join(", "),
  "check keys": keyTable(CheckSpec),
  "service keys": keyTable(goalSettings.services),
  "job keys": keyTable(JobList.element.omit(Object.fromEntries(JOB.map(({ key }) => [key, true])))),
  "hook keys": keyTable(Groups.element.shape.hooks),
  "mcp keys": keyTable(McpServer),
  providers: table(Object.entries(PRESETS), {
    provider: ([name]) => code(name),
    key: ([, { keyVariable, local }]) => code(keyVariable) + (local ? ", if set" : ""),
    wire: ([, { wire = "chat" }]) => wire,
    server: ([, { baseUrl }]) => code(baseUrl),
  }),
  events: table(Object.entries(MEANINGS), {
    type: ([type]) => code(type),
    meaning: ([, meaning]) => meaning,
    fields: ([type]) => fieldList(Object.entries(EVENTS[type as keyof typeof EVENTS]), { nested: false }),
  }),
  "event objects": objectTable(Object.values(EVENTS).flatMap(Object.entries)),
  status: fieldList(fieldsOf(Status), { nested: false }),
  methods: table(Object.entries(METHODS), {
    method: ([name]) => code(name),
    does: ([, { description }]) => description,
    parameters: ([, { params }]) => {
      const fields = fieldsOf(params);
      const own = fields.filter(([name]) => !(name in GoalSpec.shape));
      return (
        fieldList(own, { nested: false }) + (own.length < fields.length ? ", and the keys of a goal" : "")
      );
    },
  }),
  "worker tools": toolTable([
    ...WORK_TOOLS,
    skillTool([], unused),
    task(unused),
    ...GOAL_TOOLS,
    proposeChecks(unused),
  ]),
  "reviewer tools": toolTable([
    proposeChecks(unused, "review"),
    withdrawFinding(unused),
    listRequirements(unused),
    allowTestChanges(unused),
  ]),
};

/** By path from the repository's top, the text that each file should have. */
export function referenceFiles(): Record<string, string> {
  const pages = readdirSync(new URL(FOLDER, ROOT)).map((name) => [
    FOLDER + name,
    readFileSync(new URL(FOLDER + name, ROOT), "utf8").replace(
      /(<!-- reference: (.+?) -->\n).*?(<!-- end -->)/gs,
      (_, open, section, close) => {
        if (!SECTIONS[section])
          throw new Error(`${FOLDER}${name} asks for "${section}", which is no section.`);
        return `${open}\n${SECTIONS[section]}\n\n${close}`;
      },
    ),
  ]);
  return {
    ...Object.fromEntries(pages),
    "src/surfaces/library/settings.ts": libraryTypes([...GOAL, ...RUN]),
  };
}

function settingTable(settings: Declared[]): string {
  return table(settings, {
    key: ({ key }) => code(key),
    meaning: ({ help, see }) => (see ? `${help} ([more](${posix.relative("reference", see)}))` : help),
    default: (setting) => setting.default,
    flag: ({ key, flag }) =>
      flag && [key, ...(flag.off ? [`no_${key}`] : [])].map((name) => code(flagName(name))).join(", "),
  });
}

function toolTable(tools: Tool[]): string {
  return table(tools, {
    tool: ({ name }) => code(name),
    "the model is told": ({ description }) => escaped(description).replaceAll("\n", " "),
    arguments: ({ schema }) => fieldList(fieldsOf(schema)),
  });
}
