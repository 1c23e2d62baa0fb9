import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "untildone-tests");

/** Pins the packages' own dependencies too, so that a new release of one cannot break an install. Raise it with a pin. */
const PUBLISHED_BEFORE = "2026-12-26";

/** Sets of packages that are installed together. */
export const NODE_PACKAGES = {
  playwright: ["@playwright/test@1.66.1"],
  runners: ["jest@29.7.0", "mocha@10.8.2", "tape@5.9.0", "vitest@4.1.12"],
  otherMajors: ["jest@30.2.0", "mocha@11.7.5", "tape@4.17.0", "vitest@2.1.9"],
  tools: ["node@22.22.0", "pnpm@9.15.9", "yarn@1.22.22", "eslint@9.39.1"],
  shellQuoteWithTape: ["old@npm:shell-quote@1.7.4", "new@npm:shell-quote@1.8.1", "tape@5.9.0"],
  vitest5: ["vitest@5.1.2", "happy-dom@20"],
  yarnBerry: ["@yarnpkg/cli-dist@4.19.0"],
  shellQuote: ["old@npm:shell-quote@1.7.4", "new@npm:shell-quote@1.8.1"],
};

export const PYTHON_PACKAGES = {
  pytest: ["pytest==8.4.2"],
  poetry: ["poetry==2.2.1"],
  tools: ["pytest==9.0.2", "pytest-xdist==3.8.0", "django==4.2.26", "ruff==0.14.5", "mypy==1.18.2"],
};

/** scripts/newest-runners.ts names other versions than the pinned ones. */
function withVersions(packages) {
  const versions = JSON.parse(process.env.RUNNER_VERSIONS ?? "{}");
  return packages.map((pinned) =>
    pinned.replace(/^(.+?)(@|==)[\d.]+$/, (same, name, sign) =>
      versions[name] ? name + sign + versions[name] : same,
    ),
  );
}

/** A node_modules folder with these packages, installed once for the machine. Read it; never write to it. */
export async function nodeModules(pinned = NODE_PACKAGES.runners) {
  const packages = withVersions(pinned);
  const folder = await cached(packages, async (cwd) => {
    writeFileSync(join(cwd, "package.json"), "{}");
    const before = process.env.RUNNER_VERSIONS ? [] : [`--before=${PUBLISHED_BEFORE}`];
    await execa("npm", ["install", "--no-audit", "--no-fund", "--save-exact", ...before, ...packages], {
      cwd,
    });
  });
  return join(folder, "node_modules");
}

/** Gives a project jest, mocha, tape and vitest. Its node_modules is a link, so ignore it without a slash. */
export async function linkNodeModules(project, packages = NODE_PACKAGES.runners) {
  symlinkSync(await nodeModules(packages), join(project, "node_modules"));
}

/** A virtual environment with pytest: run `${venv}/bin/python -m pytest`, or put its bin on PATH. */
export function pythonVenv(pinned = PYTHON_PACKAGES.pytest) {
  const packages = withVersions(pinned);
  return cached(packages, async (folder) => {
    await execa("python3", ["-m", "venv", folder]);
    await execa(join(folder, "bin/pip"), ["install", "--quiet", "--disable-pip-version-check", ...packages]);
  });
}

/** A pom.xml with JUnit 5 and pinned plugins. */
export function pom(artifact = "sample", more = "") {
  const plugin = (name, version) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  return `<project><modelVersion>4.0.0</modelVersion>
  <groupId>sample</groupId><artifactId>${artifact}</artifactId><version>1</version>${more}
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
    <version>5.10.2</version><scope>test</scope></dependency></dependencies>
  <build><plugins>${plugin("resources", "3.3.1")}${plugin("compiler", "3.13.0")}${plugin("surefire", "3.2.5")}</plugins></build>
</project>`;
}

/** Fills Maven's own cache with what `pom()` needs, so that `mvn --offline test` works. */
export function mavenReady() {
  return cached([pom()], async (cwd) => {
    mkdirSync(join(cwd, "src/test/java"), { recursive: true });
    writeFileSync(join(cwd, "pom.xml"), pom());
    writeFileSync(
      join(cwd, "src/test/java/ATest.java"),
      "class ATest { @org.junit.jupiter.api.Test void a() {} }",
    );
    await execa("mvn", ["--batch-mode", "--quiet", "test"], { cwd });
  });
}

/**
 * Installs in a new folder, and then points a link at it: test files that race never see half an install, and
 * a virtual environment, which cannot be moved, stays where it was made.
 */
async function cached(key, install) {
  const link = join(CACHE, createHash("sha256").update(key.join(" ")).digest("hex").slice(0, 12));
  if (existsSync(link)) return link;
  mkdirSync(CACHE, { recursive: true });
  const folder = mkdtempSync(`${link}-`);
  try {
    await install(folder);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
  if (existsSync(link)) rmSync(folder, { recursive: true, force: true });
  else {
    symlinkSync(folder, `${folder}.link`);
    renameSync(`${folder}.link`, link);
  }
  return link;
}
