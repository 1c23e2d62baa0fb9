/** Where a runner, type checker or linter takes its configuration from. */
export interface Tool {
  /** The programs that make it count. Without this it is a test runner's, and counts whenever tests run. */
  programs?: RegExp;
  /** Matches the end of the path of a file that holds nothing else. */
  files?: RegExp;
  /** Keys of package.json. */
  manifest?: string[];
  /** Its name under `[tool]` in pyproject.toml, and in setup.cfg and tox.ini. */
  python?: string;
  /** Dotted keys of Cargo.toml. */
  cargo?: string[];
}

export const RUNNERS: Tool[] = [
  { files: /vitest\.(\w+\.)?(config|workspace|projects)\.\w+$/ },
  { files: /(jest|ava|playwright|node)\.config\.\w+$/, manifest: ["jest", "ava"] },
  { files: /\.(mocharc|taprc|c8rc|nycrc)(\.\w+)?$/, manifest: ["mocha", "tap", "c8", "nyc"] },
  { files: /(\.?pytest\.(ini|toml)|conftest\.py)$/, python: "pytest" },
  { files: /\.coveragerc$/, python: "coverage" },
  {
    files: /\.config\/nextest\.toml$/,
    cargo: ["test", "profile.test", "package.autotests", "lib.test", "lib.doctest", "lib.harness"],
  },
  { files: /(\.mvn\/(maven\.config|jvm\.config|extensions\.xml)|junit-platform\.properties)$/ },
  { programs: /^tox$/, files: /tox\.(ini|toml)$/, python: "tox" },
  { programs: /^nox$/, files: /noxfile\.py$/ },
];

export const CHECKERS: Tool[] = [
  { programs: /^(tsc|tsgo|vue-tsc)$/, files: /[tj]sconfig(\.[\w.-]+)?\.json$/ },
  {
    programs: /^eslint$/,
    files: /(eslint\.config\.\w+|\.eslintrc(\.\w+)?|\.eslintignore|eslint-suppressions\.json)$/,
    manifest: ["eslintConfig", "eslintIgnore"],
  },
  { programs: /^(@biomejs\/)?biome$/, files: /\.?biome\.jsonc?$/ },
  { programs: /^oxlint$/, files: /\.oxlintrc\.json$/ },
  {
    programs: /^prettier$/,
    files: /(\.prettier(rc(\.\w+)?|ignore)|prettier\.config\.\w+)$/,
    manifest: ["prettier"],
  },
  { programs: /^mypy$/, files: /\.?mypy\.ini$/, python: "mypy" },
  { programs: /^pyright$/, files: /pyrightconfig\.json$/, python: "pyright" },
  { programs: /^ruff$/, files: /\.?ruff\.toml$/, python: "ruff" },
  { programs: /^flake8$/, files: /\.flake8$/, python: "flake8" },
  { programs: /^pylint$/, files: /\.?pylintrc$/, python: "pylint" },
  { programs: /^black$/, python: "black" },
  { programs: /^cargo clippy$/, files: /\.?clippy\.toml$/, cargo: ["lints", "workspace.lints"] },
  { programs: /^cargo fmt$/, files: /\.?rustfmt\.toml$/ },
  { programs: /^(golangci-lint|staticcheck)$/, files: /(\.golangci\.\w+|staticcheck\.conf)$/ },
  { programs: /^(go (vet|build)|gofmt|cargo (check|build))$/ },
];
