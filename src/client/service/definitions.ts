import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { UsageError } from "../../util/errors.ts";
import { configFolder } from "../../util/folders.ts";

/** What a service starts, and the variables that it sets. */
export interface Startup {
  argv: string[];
  env: Record<string, string>;
}

/** How one system starts things for a user. */
export interface ServiceKind {
  file: string;
  /** A link to `file` that turns it on, where one is needed. */
  link?: string;
  text(startup: Startup): string;
  /** What the user should know about when it starts. */
  advice: string;
}

export function serviceKind(platform = process.platform): ServiceKind {
  if (platform === "darwin") {
    const file = join(homedir(), "Library", "LaunchAgents", "untildone.resume.plist");
    return { file, text: launchdAgent, advice: "It runs when you log in." };
  }
  if (platform !== "linux")
    throw new UsageError(
      "The service needs systemd or launchd. Have your system run: untildone resume --all",
    );
  const units = join(dirname(configFolder()), "systemd", "user");
  return {
    file: join(units, "untildone.service"),
    link: join(units, "default.target.wants", "untildone.service"),
    text: systemdUnit,
    advice: "It runs when you log in. To have it run at boot, and after you log out: loginctl enable-linger",
  };
}

function systemdUnit({ argv, env }: Startup): string {
  // systemd reads C escapes in quotes, % as a specifier, and in a command $ as a variable.
  const quote = (text: string): string => JSON.stringify(text).replaceAll("%", "%%");
  const [program = "", ...args] = argv.map(quote);
  return [
    "[Unit]",
    "Description=Resume crashed untildone runs",
    "",
    "[Service]",
    "Type=oneshot",
    "# The runs live on in this unit, so it stays active even if one of them could not be resumed.",
    "RemainAfterExit=yes",
    "SuccessExitStatus=1",
    "TimeoutStartSec=infinity",
    ...Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`),
    `ExecStart=${[program, ...args.map((arg) => arg.split("$").join("$$"))].join(" ")}`,
    "",
    "[Install]",
    "WantedBy=default.target",
    "",
  ].join("\n");
}

function launchdAgent({ argv, env }: Startup): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0">',
    "<dict>",
    "  <key>Label</key><string>untildone.resume</string>",
    "  <key>RunAtLoad</key><true/>",
    "  <key>AbandonProcessGroup</key><true/>",
    "  <key>ProgramArguments</key>",
    `  <array>${argv.map(string).join("")}</array>`,
    "  <key>EnvironmentVariables</key>",
    "  <dict>",
    ...Object.entries(env).map(([name, value]) => `    <key>${name}</key>${string(value)}`),
    "  </dict>",
    "</dict>",
    "</plist>",
    "",
  ].join("\n");
}
