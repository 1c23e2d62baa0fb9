/** One simple command of a shell line. */
export interface Simple {
  words: string[];
  /** Files given as standard input. */
  inputs: string[];
  /** Something else judges what it prints, as in `prog | diff - expected` or `test "$(prog)" = 42`. */
  judged: boolean;
}

const SUBSTITUTION = /[$<]\(([^()]*)\)|`([^`]*)`/;
const TOKEN =
  /#.*|\d?[<>]&[\d-]|&?\d?>>?|<+|&&|\|\||[|;&\n()]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s|;&()<>])+/g;
const SEPARATOR = /^(&&|\|\||[|;&\n()])$/;
const PASSES_ON = /^(tee|tail|head|cat)$/;

/** Splits shell text into simple commands. It runs nothing, and leaves variables as they are written. */
export function simpleCommands(text: string): Simple[] {
  const inner: Simple[] = [];
  let outer = text.replaceAll("\\\n", " ").replace(/^\s*#.*/gm, "");
  for (let found = SUBSTITUTION.exec(outer); found; found = SUBSTITUTION.exec(outer)) {
    inner.push(...split(found[1] ?? found[2] ?? "").map((command) => ({ ...command, judged: true })));
    outer = `${outer.slice(0, found.index)}$_${outer.slice(found.index + found[0].length)}`;
  }
  return [...split(outer), ...inner];
}

function split(text: string): Simple[] {
  const tokens = [...(text.match(TOKEN) ?? []), ";"];
  const commands: Simple[] = [];
  let command: Simple = { words: [], inputs: [], judged: false };
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] ?? "";
    if (SEPARATOR.test(token)) {
      if (token === "|" && !PASSES_ON.test(tokens[at + 1] ?? "")) command.judged = true;
      if (command.words.length > 0) commands.push(command);
      command = { words: [], inputs: [], judged: false };
    } else if (token === "<") command.inputs.push(unquote(tokens[++at] ?? ""));
    else if (/^&?\d?>>?$/.test(token)) command.judged = tokens[++at] !== "/dev/null" || command.judged;
    else if (!/^(#|\d?[<>])/.test(token)) command.words.push(unquote(token));
  }
  return commands;
}

function unquote(word: string): string {
  return word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g, (_, double, single, escaped) =>
    String(double?.replace(/\\(["\\$])/g, "$1") ?? single ?? escaped),
  );
}
