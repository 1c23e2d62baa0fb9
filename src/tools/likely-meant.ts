/** What other agents call our tools and their arguments. A model that was trained on those reaches for them. */
const OTHER_NAMES: Record<string, RegExp> = {
  read_file: /^(read|view|open|cat)/,
  glob: /^(ls$|list|find)/,
  grep: /^(search|rg$)/,
  edit: /replace|patch|edit/,
  write: /^(write|create|save)/,
  bash: /^(run|exec|sh$)|shell|terminal/,
  update_plan: /plan|todo/,
  path: /file|path|dir|folder/,
  pattern: /query|regex|search|glob/,
  old_string: /^(old|search|find|original)/,
  new_string: /^(new|replace(ment|with)?$)/,
  content: /content|text|code|data/,
  command: /cmd|command|script/,
  offset: /start|from/,
  timeout_s: /timeout/,
};

/** Which of the `known` names a model meant by one that we do not have. */
export function likelyMeant(name: string, known: readonly string[]): string | undefined {
  // Some models put a namespace in front, as in functions.read_file.
  const word = bare(name.replace(/^.*\./, ""));
  return known.find((ours) => bare(ours) === word) ?? known.find((ours) => OTHER_NAMES[ours]?.test(word));
}

function bare(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, "");
}
