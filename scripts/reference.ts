// What follows from the declarations of the settings and is kept as text: tables of the docs, and the library's types.

import { readFileSync } from "node:fs";
import * as z from "zod";
import { goalSettings } from "../src/schema/goal/spec.ts";
import { type Declared, declaredIn, flagName } from "../src/schema/setting.ts";
import { Settings } from "../src/schema/settings/schema.ts";
import { unstoredSettings } from "../src/schema/settings/unstored.ts";
import { camel } from "../src/util/format.ts";
import { Count, Dollars, Duration } from "../src/util/quantities.ts";

const GOAL = declaredIn(goalSettings);
const RUN = declaredIn(Settings.shape);

const SECTIONS: Record<string, string> = {
  "goal settings": table(GOAL),
  "run settings": table(RUN),
  "file settings": table(declaredIn(unstoredSettings)),
  "job settings": [...GOAL, ...RUN.filter(({ perJob }) => perJob)].map(({ key }) => `\`${key}\``).join(", "),
};

/** By path from the repository's top, the text that each file should have. */
export function referenceFiles(): Record<string, string> {
  const pages = ["docs/goals.md", "docs/settings.md", "docs/batch.md"].map((path) => [
    path,
    readFileSync(new URL(`../${path}`, import.meta.url), "utf8").replace(
      /(<!-- reference: (.+?) -->\n).*?(<!-- end -->)/gs,
      (_, open, name, close) => `${open}\n${SECTIONS[name]}\n\n${close}`,
    ),
  ]);
  return { ...Object.fromEntries(pages), "src/surfaces/library/settings.ts": libraryTypes() };
}

function table(settings: Declared[]): string {
  const columns = Object.entries({
    key: ({ key }: Declared) => `\`${key}\``,
    meaning: ({ help, see }: Declared) => (see ? `${help} ([more](${see}))` : help),
    default: (setting: Declared) => setting.default,
    flag: ({ key, flag }: Declared) =>
      flag && [key, ...(flag.off ? [`no_${key}`] : [])].map((name) => `\`${flagName(name)}\``).join(", "),
  }).filter(([, cell]) => settings.some(cell));
  const rows = [
    columns.map(([heading]) => heading),
    columns.map(() => "---"),
    ...settings.map((setting) => columns.map(([, cell]) => cell(setting) ?? "")),
  ];
  return rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function libraryTypes(): string {
  const members = [...GOAL, ...RUN].map(
    ({ key, help, schema }) => `  /** ${help} */\n  ${camel(key)}?: ${typeOf(schema)};\n`,
  );
  return `// Written by \`npm run reference\` from the declarations in src/schema/. Do not edit.

type List<Item> = Item | readonly Item[];

export interface SettingOptions {
${members.join("")}}
`;
}

/** What a program may give for `schema`, in TypeScript. */
function typeOf(schema: z.core.$ZodType): string {
  if (schema === Duration) return "string";
  if (schema === Count || schema === Dollars) return "number | string";
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return typeOf(schema.unwrap());
  if (schema instanceof z.ZodPipe)
    return typeOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  if (schema instanceof z.ZodArray) return `List<${typeOf(schema.element)}>`;
  if (schema instanceof z.ZodEnum) return schema.options.map((option) => JSON.stringify(option)).join(" | ");
  if (schema instanceof z.ZodUnion) return schema.options.map(typeOf).join(" | ");
  if (schema instanceof z.ZodRecord) return `Record<string, ${typeOf(schema.valueType)}>`;
  if (!(schema instanceof z.ZodObject)) return schema._zod.def.type;
  const members = Object.entries(schema.shape).map(
    ([key, part]) => `${key}${part.safeParse(undefined).success ? "?" : ""}: ${typeOf(part)}`,
  );
  return `{ ${members.join("; ")} }`;
}
