import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { AnyStateMachine, AnyStateNode } from "xstate";
import { attemptMachine } from "../src/machine/attempt.ts";
import { proofMachine } from "../src/machine/proof.ts";
import { runMachine } from "../src/machine/run.ts";

export const PAGE = fileURLToPath(new URL("../docs/architecture.md", import.meta.url));
const MACHINES: AnyStateMachine[] = [runMachine, attemptMachine, proofMachine];

export interface Arrow {
  from: AnyStateNode;
  to: AnyStateNode;
  /** Empty for a choice, which needs no event. */
  event: string;
  guard: string | undefined;
}

/** The page with each machine drawn afresh, in the mermaid block that begins with its id. */
export function redrawn(page: string): string {
  return MACHINES.reduce((text, machine) => {
    const block = new RegExp(`(?<=\`\`\`mermaid\\n%% ${machine.id}\\n)[^\`]*`);
    if (!block.test(text)) throw new Error(`${PAGE} has no mermaid block for "${machine.id}".`);
    return text.replace(block, ["stateDiagram-v2", ...linesOf(machine.root, "  "), ""].join("\n"));
  }, page);
}

/** Every transition that leads somewhere, of this state and those within it. */
export function arrowsOf(from: AnyStateNode): Arrow[] {
  const own = [...(from.always ?? []), ...[...from.transitions.values()].flat()].flatMap(
    ({ eventType, target = [], guard }) =>
      target.map((to) => ({ from, to, event: eventType, guard: guard && String(guard) })),
  );
  return [...own, ...Object.values(from.states).flatMap(arrowsOf)];
}

/** Mermaid puts a state inside whichever block names it first, so arrows that cross a border come last. */
function linesOf(parent: AnyStateNode, indent: string): string[] {
  const compounds = Object.values(parent.states).filter(({ type }) => type === "compound");
  const isInside = (within: AnyStateNode, { from, to }: Arrow): boolean =>
    to.parent === within && (from === within || from.parent === within);
  const arrows = arrowsOf(parent).filter((arrow) =>
    parent.parent ? isInside(parent, arrow) : !compounds.some((compound) => isInside(compound, arrow)),
  );
  const anyState = `any_${parent.key}`;
  const draw = ({ from, to, event, guard }: Arrow): string => {
    const label = [event, guard && `[${guard}]`].filter(Boolean).join(" ");
    return `${from === parent ? anyState : from.key} --> ${to.key}${label && `: ${label}`}`;
  };
  return [
    `[*] --> ${parent.initial.target[0]?.key}`,
    ...(arrows.some(({ from }) => from === parent) ? [`state "any state" as ${anyState}`] : []),
    ...compounds.flatMap((compound) => [`state ${compound.key} {`, ...linesOf(compound, "  "), "}"]),
    ...arrows.map(draw),
  ].map((line) => indent + line);
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(PAGE, redrawn(readFileSync(PAGE, "utf8")));
