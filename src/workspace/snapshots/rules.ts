import ignore from "ignore";

/** What tools make and can make again. Any rule or tracked file of the user's overrides these. */
const GENERATED = `node_modules/
__pycache__/
.pytest_cache/
.mypy_cache/
.ruff_cache/
.tox/
.gradle/
.DS_Store`;

/** The ignore rules in force in one folder. Paths are relative to the workspace; a folder's ends in "/". */
export class Rules {
  #inner: ignore.Ignore | undefined;

  private constructor(
    private readonly patterns: readonly string[],
    /** The way from the repository's top down to the workspace, for rules written above it. */
    private readonly prefix: string,
  ) {}

  static initial(prefix = ""): Rules {
    return new Rules(GENERATED.split("\n"), prefix);
  }

  /** These rules, then those of an ignore file in `folder`. */
  add(folder: string, text: string): Rules {
    return this.addFromTop(this.prefix + folder, text);
  }

  addFromTop(folder: string, text: string): Rules {
    if (text === "") return this;
    const lines = text
      .replace(/^\ufeff/, "")
      .split(/\r?\n/)
      .filter((line) => !/^(#|!?\/? *$)/.test(line));
    return new Rules([...this.patterns, ...lines.map((line) => anchored(folder, line))], this.prefix);
  }

  ignores(path: string): boolean {
    this.#inner ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(this.patterns);
    return this.#inner.ignores(this.prefix + path);
  }
}

/** A line of `folder`'s ignore file, as it would be written at the top. In one list, the later line wins. */
function anchored(folder: string, line: string): string {
  if (folder === "") return line;
  const negation = line.startsWith("!") ? "!" : "";
  const pattern = line.slice(negation.length);
  const depth = pattern.replace(/\/? *$/, "").includes("/") ? "" : "**/";
  return `${negation}/${folder.replace(/[\\*?[]/g, "\\$&")}${depth}${pattern.replace(/^\//, "")}`;
}
