import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { findProgram } from "./programs.ts";

const CREDENTIALS = `
  .ssh .gnupg .aws .azure .kube .docker .oci .terraform.d/credentials.tfrc.json .vault-token .password-store
  .netrc .git-credentials .pypirc .pgpass .my.cnf .gem/credentials .cargo/credentials .cargo/credentials.toml
  .cache/huggingface/token .cache/huggingface/stored_tokens .cache/git/credential .local/share/keyrings
  .claude .claude.json .codex .gemini .pi/agent .1password .colima .lima .orbstack .rd .Xauthority
  .bash_history .zsh_history .mozilla Library/Keychains Library/Cookies
`;
const CREDENTIALS_IN_CONFIG = `
  gcloud gh hub glab-cli git/credentials op doctl rclone sops containers/auth.json
  github-copilot google-chrome chromium BraveSoftware
`;

/** Where keys, tokens and logins are usually kept, and the sockets that act for the user. */
export function credentialPaths(): string[] {
  const { SSH_AUTH_SOCK, KUBECONFIG, GNUPGHOME, AWS_SHARED_CREDENTIALS_FILE, GH_CONFIG_DIR } = process.env;
  const under = (folder: string, names: string): string[] =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => join(folder, name));
  return [
    ...under(homedir(), CREDENTIALS),
    ...under(variable("XDG_CONFIG_HOME", ".config"), CREDENTIALS_IN_CONFIG),
    ...[SSH_AUTH_SOCK, KUBECONFIG, GNUPGHOME, AWS_SHARED_CREDENTIALS_FILE, GH_CONFIG_DIR].filter(isPath),
    "/var/snap/lxd/common/lxd/unix.socket",
    "/var/lib/incus/unix.socket",
  ];
}

/**
 * Where package managers write. Not the folders of programs or settings beside them, such as `~/.cargo/bin`.
 * A command could not make a missing one, so we do, for the tools that are installed.
 */
export function packageCaches(): string[] {
  const home = (path: string): string => join(homedir(), path);
  const { env } = process;
  const cargo = variable("CARGO_HOME", ".cargo");
  const gradle = variable("GRADLE_USER_HOME", ".gradle");
  const data = variable("XDG_DATA_HOME", ".local/share");
  const byProgram: Record<string, (string | undefined)[]> = {
    sh: [
      process.platform === "darwin" ? home("Library/Caches") : undefined,
      variable("XDG_CACHE_HOME", ".cache"),
    ],
    npm: [env.npm_config_cache ?? env.NPM_CONFIG_CACHE ?? home(".npm")],
    pnpm: [process.platform === "darwin" ? home("Library/pnpm/store") : join(data, "pnpm/store")],
    yarn: [env.YARN_CACHE_FOLDER, home(".yarn/berry")],
    bun: [home(".bun/install/cache")],
    python3: [env.PIP_CACHE_DIR, env.UV_CACHE_DIR, env.VIRTUAL_ENV],
    cargo: [join(cargo, "registry"), join(cargo, "git"), env.CARGO_TARGET_DIR],
    go: [join(env.GOPATH?.split(delimiter)[0] || home("go"), "pkg"), env.GOMODCACHE, env.GOCACHE],
    java: [
      ...["repository", "wrapper"].map((name) => home(`.m2/${name}`)),
      ...["caches", "wrapper", "daemon", "native", "jdks", "workers", "notifications", ".tmp"].map((name) =>
        join(gradle, name),
      ),
    ],
    dotnet: [home(".nuget/packages")],
  };
  return Object.entries(byProgram).flatMap(([program, folders]) =>
    folders.filter(isPath).filter((folder) => existsSync(folder) || (findProgram(program) && made(folder))),
  );
}

function variable(name: string, inHome: string): string {
  return process.env[name] || join(homedir(), inHome);
}

function isPath(path: string | undefined): path is string {
  return path !== undefined && isAbsolute(path);
}

function made(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    return false;
  }
}
