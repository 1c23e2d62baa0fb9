import { existsSync } from "node:fs";
import { withoutProviderKeys } from "../../util/secrets.ts";
import { spawn } from "../../util/spawn.ts";

/** A short turn of a conversation is over before this, and starts no process. */
const DELAY_MS = 2000;

/** The command that keeps this machine from idling to sleep while its argument runs, if it has one. */
export function inhibitor(
  platform = process.platform,
  hasSystemd = existsSync("/run/systemd/system"),
): string[] {
  if (platform === "darwin") return ["caffeinate", "-i"];
  // Only `idle`: holding off `sleep` would keep a closed laptop running in a bag, and asks for a password over SSH.
  return hasSystemd ? ["systemd-inhibit", "--what=idle", "--who=untildone", "--why=A run is working"] : [];
}

/** Keeps the machine awake, where it lets us, until the returned function is called or this process dies. */
export function keepAwake([program, ...args] = inhibitor()): () => void {
  if (program === undefined) return () => {};
  let release = (): void => clearTimeout(timer);
  const timer = setTimeout(() => {
    // `cat` ends when its input does, and that is a pipe from us.
    const env = withoutProviderKeys();
    const child = spawn([program, ...args, "cat"], { env, stdio: ["pipe", "ignore", "ignore"] });
    child.unref();
    release = () => void child.stdin?.destroy();
  }, DELAY_MS);
  return () => release();
}
