import { Project } from "./project.ts";

type Finder = (project: Project) => string | false | undefined;

const FINDERS = {
  tests: [
    (project) => project.script("test"),
    (project) =>
      project.has("manage.py") &&
      !configuresPytest(project) &&
      `${project.python() ?? "python3"} manage.py test`,
    (project) =>
      (configuresPytest(project) || isTestedPythonPackage(project)) && pythonTool(project, "pytest"),
    (project) => project.has("Cargo.toml") && "cargo test",
    (project) => project.has("go.mod") && "go test ./...",
    (project) => project.has("pom.xml") && `${project.has("mvnw") ? "./mvnw" : "mvn"} -B test`,
    (project) => project.target("test", "check"),
    // Last, since projects in any language keep Python scripts among their tests.
    (project) => hasPythonTests(project) && pythonTool(project, "pytest"),
  ],
  types: [
    (project) => project.script("typecheck", "type-check", "check-types"),
    (project) => project.has("tsconfig.json") && "npx --no -- tsc --noEmit",
    (project) => configures(project, "mypy") && `${pythonTool(project, "mypy")} .`,
    (project) => project.has("Cargo.toml") && "cargo check --all-targets",
    (project) => project.has("go.mod") && "go build ./...",
    (project) => project.has("pom.xml") && "mvn -B test-compile",
    (project) => project.target("typecheck"),
  ],
  lint: [
    (project) => project.script("lint"),
    (project) => project.has("biome.json", "biome.jsonc") && "npx --no -- biome lint",
    (project) => project.hasFileLike(".", /^(eslint\.config\.|\.eslintrc)/) && "npx --no -- eslint .",
    (project) => configures(project, "ruff") && `${pythonTool(project, "ruff")} check .`,
    (project) => project.has("Cargo.toml") && "cargo clippy --all-targets -- -D warnings",
    (project) => project.has("go.mod") && "go vet ./...",
    (project) => project.target("lint"),
  ],
} satisfies Record<string, Finder[]>;

export type CommandKind = keyof typeof FINDERS;

/** The project's own command for its tests, its type checker or its linter. */
export function detectCommand(root: string, kind: CommandKind): string | undefined {
  const project = new Project(root);
  for (const find of FINDERS[kind]) {
    const command = find(project);
    if (command) return command;
  }
  return undefined;
}

function pythonTool(project: Project, tool: string): string {
  // As a module, the tool can import from the project's root.
  return `${project.python() ?? "python3"} -m ${tool}`;
}

function configures(project: Project, tool: string): boolean {
  const section = new RegExp(`^\\[(tool[.:])?${tool}`, "m");
  return (
    project.hasFileLike(".", new RegExp(`^\\.?${tool}\\.(ini|toml)$`)) ||
    ["pyproject.toml", "setup.cfg", "tox.ini"].some((path) => project.mentions(path, section))
  );
}

function configuresPytest(project: Project): boolean {
  return configures(project, "pytest") || project.has("conftest.py");
}

function isTestedPythonPackage(project: Project): boolean {
  if (!project.has("pyproject.toml", "setup.py")) return false;
  return hasPythonTests(project) || project.has("tests", "test") || project.hasInSubfolder("tests");
}

function hasPythonTests(project: Project): boolean {
  return [".", "tests", "test"].some((at) => project.hasFileLike(at, /^test_.*\.py$|_test\.py$/));
}
