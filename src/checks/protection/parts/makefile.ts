import type { Restore } from "../rule.ts";
import { restoreSpans, type Span, spansOf } from "./spans.ts";

const VARIABLE = /^(?:(?:export|override) +)*([\w.]+) *[:?+!]*=((?:.*\\\r?\n)*.*)\r?\n?/gm;
const RULE =
  /^([^\s#:=][^#:=\n]*?) *::?(?!:?=)((?:.*\\\r?\n)*.*)((?:(?:\r?\n(?:#.*)?)*\r?\n\t(?:.*\\\r?\n)*.*)*)\r?\n?/gm;
const USE = /\$[({]([\w.]+)[)}]/g;
/** These change how every recipe runs. */
const SPECIAL = ["SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".IGNORE", ".ONESHELL", ".DEFAULT_GOAL"];
const COMPILES = /\$[({](CC|CXX|LD|AR)[)}]|^\W*(cc|gcc|g\+\+|clang|javac)\b/;
export const JUDGING_TARGET = /test|check|lint|verify|^ci$/;

interface MakeRule extends Span {
  targets: string[];
  needs: string[];
  recipe: string[];
}

/** Protects the rules that judge, and the variables that they use. Those that build are the code's. */
export function makeTargets(targets: readonly string[]): Restore {
  return (before, now) => {
    const { names, built } = readMakefile(before, targets);
    const find = (text: string): Span[] =>
      [...spansOf(text, VARIABLE), ...rulesOf(text)].flatMap((span) => {
        const key = span.key.split(/\s+/).find((name) => names.has(name));
        return key ? [{ ...span, key }] : [];
      });
    // A judging rule may come to need other things built.
    const normalize = (text: string): string =>
      text
        .replace(/^([^\t:=\n]+:)([^=;\n]*)$/gm, (_, head: string, needs: string) =>
          [head, ...needs.split(/\s+/).filter((need) => names.has(need) && !built.has(need))].join(" "),
        )
        .trim();
    const restored = restoreSpans({ find, normalize }, before, now);
    const keepsDefault = !targets.includes("") || defaultTarget(restored) === defaultTarget(before);
    return keepsDefault ? restored : before;
  };
}

export interface Reached {
  /** The protected targets and variables. */
  names: Set<string>;
  /** The targets that only build something. */
  built: Set<string>;
  /** The protected recipes' lines, with variables filled in. */
  commands: string[];
}

export function readMakefile(text: string, targets: readonly string[]): Reached {
  const rules = rulesOf(text);
  const values = new Map(
    [...text.matchAll(VARIABLE)].map(([, name = "", value = ""]) => [name, value.trim()]),
  );
  const reached: Reached = { names: new Set(SPECIAL), built: new Set(), commands: [] };
  const expand = (line: string, within: string[] = []): string =>
    line.replace(USE, (_, name: string) => {
      reached.names.add(name);
      return name === "MAKE"
        ? "make"
        : within.includes(name)
          ? ""
          : expand(values.get(name) ?? "", [...within, name]);
    });
  const visit = (target: string, asked: boolean): void => {
    if (reached.names.has(target) || reached.built.has(target)) return;
    const own = rules.filter((rule) => rule.targets.includes(target));
    const recipe = own.flatMap((rule) => rule.recipe);
    const builds = recipe.length > 0 && recipe.every((line) => COMPILES.test(line) && !/&&|;/.test(line));
    const judges = own.length > 0 && !builds && (asked || JUDGING_TARGET.test(target));
    (judges ? reached.names : reached.built).add(target);
    for (const line of judges ? recipe : [])
      if (!COMPILES.test(line))
        reached.commands.push(
          expand(line)
            .replace(/^[@+-]+/, "")
            .replaceAll("$$", "$"),
        );
    for (const need of own.flatMap((rule) => rule.needs)) visit(need, false);
  };
  for (const target of targets) visit(target || (values.get(".DEFAULT_GOAL") ?? defaultTarget(text)), true);
  return reached;
}

function defaultTarget(text: string): string {
  return rulesOf(text).find(({ key }) => !/^\.|%/.test(key))?.targets[0] ?? "";
}

function rulesOf(text: string): MakeRule[] {
  return [...text.matchAll(RULE)].map(({ 0: whole, 1: key = "", 2: rest = "", 3: body = "", index }) => {
    const [needs = "", ...inline] = rest.split(";");
    const lines = [inline.join(";"), ...body.replace(/\\\r?\n/g, " ").split("\n")];
    return {
      key,
      start: index,
      end: index + whole.length,
      targets: key.split(/\s+/),
      needs: needs.split(/[\s\\]+/).filter(Boolean),
      recipe: lines.map((line) => line.trim()).filter((line) => /^[^#]/.test(line)),
    };
  });
}
