// Small packages that ship their tests, and how to get one published version of each.
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";

export interface Package {
  registry: keyof typeof DOWNLOADS;
  name: string;
  /** Consecutive published versions, oldest first. */
  versions: string[];
  check: string;
}

const TAPE = "node node_modules/tape/bin/tape 'test/*.js'";
const PYTEST = "PYTHONPATH=src python3 -m pytest -q";
const GO = "go test ./...";
const CARGO = "cargo test";

export const PACKAGES: Package[] = (
  [
    ["npm", "minimist", "1.2.3 1.2.4 1.2.5 1.2.6 1.2.7 1.2.8", TAPE],
    ["npm", "shell-quote", "1.7.3 1.7.4 1.8.0 1.8.1", TAPE],
    ["npm", "quick-format-unescaped", "4.0.1 4.0.2 4.0.3 4.0.4", "node test"],
    ["pypi", "inflection", "0.3.1 0.4.0 0.5.0 0.5.1", PYTEST],
    ["pypi", "cachetools", "5.3.2 5.3.3 5.4.0 5.5.0", PYTEST],
    ["go", "github.com/google/uuid", "v1.3.0 v1.3.1 v1.4.0 v1.5.0 v1.6.0", GO],
    ["go", "github.com/mattn/go-shellwords", "v1.0.9 v1.0.10 v1.0.11 v1.0.12", GO],
    ["go", "github.com/joho/godotenv", "v1.4.0 v1.5.0 v1.5.1", GO],
    ["crates", "strsim", "0.9.3 0.10.0 0.11.0 0.11.1", CARGO],
    ["crates", "heck", "0.4.0 0.4.1 0.5.0", CARGO],
    ["crates", "shlex", "0.1.1 1.0.0 1.1.0 1.2.0", CARGO],
  ] as const
).map(([registry, name, versions, check]) => ({ registry, name, versions: versions.split(" "), check }));

const CACHE = join(tmpdir(), "untildone-releases");

/** Each fetches a version into an empty folder, and gives the folder that holds its files. */
const DOWNLOADS = {
  async npm(name: string, version: string, cwd: string): Promise<string> {
    await execa("npm", ["pack", `${name}@${version}`], { cwd });
    return unpack(cwd);
  },
  async pypi(name: string, version: string, cwd: string): Promise<string> {
    const options = ["--no-deps", "--no-binary", name];
    await execa("python3", ["-m", "pip", "download", ...options, `${name}==${version}`], { cwd });
    return unpack(cwd);
  },
  async go(name: string, version: string, cwd: string): Promise<string> {
    const { stdout } = await execa("go", ["mod", "download", "-json", `${name}@${version}`], { cwd });
    cpSync(JSON.parse(stdout).Dir, join(cwd, "module"), { recursive: true });
    await execa("chmod", ["-R", "u+w", cwd]);
    return join(cwd, "module");
  },
  async crates(name: string, version: string, cwd: string): Promise<string> {
    const manifest = `[package]\nname = "fetch"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\n${name} = "=${version}"\n`;
    writeFileSync(join(cwd, "Cargo.toml"), manifest);
    const { stdout } = await execa("cargo", ["metadata", "--format-version=1"], { cwd });
    const packages: { name: string; manifest_path: string }[] = JSON.parse(stdout).packages;
    const source = dirname(packages.find((one) => one.name === name)?.manifest_path ?? "");
    cpSync(source, join(cwd, "crate"), { recursive: true });
    return join(cwd, "crate");
  },
};

/** The folder with the files of one version. It is fetched once. */
export async function published({ registry, name }: Package, version: string): Promise<string> {
  const folder = join(CACHE, `${name.replaceAll("/", "-")}-${version}`);
  if (existsSync(folder)) return folder;
  const scratch = `${folder}.download`;
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true });
  renameSync(await DOWNLOADS[registry](name, version, scratch), folder);
  rmSync(scratch, { recursive: true });
  return folder;
}

/** A `node_modules` with the runner that the npm packages use. */
export async function installedRunner(): Promise<string> {
  const folder = join(CACHE, "tape");
  if (!existsSync(join(folder, "node_modules")))
    await execa("npm", ["install", "--prefix", folder, "tape@4.9.0"]);
  return join(folder, "node_modules");
}

async function unpack(cwd: string): Promise<string> {
  const [archive = ""] = readdirSync(cwd);
  mkdirSync(join(cwd, "files"));
  await execa("tar", ["xzf", archive, "-C", "files", "--strip-components=1"], { cwd });
  return join(cwd, "files");
}
