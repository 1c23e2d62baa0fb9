import { type CommandLine, type Part, pathOf } from "../../process/syntax/command-line.ts";
import { programOf } from "../../process/syntax/wrappers.ts";
import type { Access } from "./rules.ts";

const CHANGE_ALL = /^(rm|rmdir|unlink|mv|tee|touch|truncate|shred|chmod|chown|mkdir)$/;
const CHANGE_LAST = /^(cp|ln|install|rsync)$/;
const CHANGE_IN_PLACE = /^(sed|perl)$/;
const OPEN_NONE = /^(echo|printf|ls|test|\[|cd|stat)$/;

/** The files that a line plainly names. What a program opens by itself, only the sandbox sees. */
export function filesNamed({ parts, redirects }: CommandLine): { access: Access; path: string }[] {
  return [
    ...redirects.map(({ path, writes }) => ({ access: writes ? "write" : "read", path }) as const),
    ...parts.flatMap(operandsOf),
  ];
}

function operandsOf({ words, folder }: Part): { access: Access; path: string }[] {
  const program = programOf(words);
  if (OPEN_NONE.test(program)) return [];
  const operands = words.slice(1).filter((word) => word !== "" && !word.startsWith("-"));
  const changesAll =
    CHANGE_ALL.test(program) ||
    (CHANGE_IN_PLACE.test(program) && words.some((word) => /^(-[a-zE]*i|--in-place)/.test(word)));
  return operands.map((word, index) => ({
    access: changesAll || (CHANGE_LAST.test(program) && index === operands.length - 1) ? "write" : "read",
    path: pathOf(word, folder),
  }));
}
