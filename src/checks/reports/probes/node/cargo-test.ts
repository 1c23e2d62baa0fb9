// Runs `cargo test` and keeps its output, since stable Rust has no other report.
import { spawn, spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { keeper, watch } from "./channel.ts";
import { relay } from "./relay.ts";

const args = process.argv.slice(2);
const split = args.includes("--") ? args.indexOf("--") : args.length;

if (args.some((arg) => /^(--no-run|--list|--help|-h)$/.test(arg)))
  relay(spawn("cargo", args, { stdio: "inherit" }));
else runTests();

function runTests(): void {
  // Quiet output has dots where we need names.
  const forCargo = args.slice(0, split).filter((arg) => !/^(-q|--quiet|--no-fail-fast)$/.test(arg));
  const forTests = args
    .slice(split + 1)
    .filter((arg) => !/^(-q|--quiet|--fail-fast)$/.test(arg))
    .map((arg) => arg.replace(/^(--format=)?terse$/, "$1pretty"));
  const titles = watch.only.filter(({ file }) => file.endsWith(".rs")).map(({ title }) => title);
  // A doctest's own name holds its line number, so it cannot be selected by our title.
  if (titles.length > 0 && !titles.some((title) => title.includes("(doctest)")))
    forTests.push(...titles, ...(forTests.includes("--exact") ? [] : ["--exact"]));
  const keep = keeper("cargo");
  keep(`${JSON.stringify(layout(forCargo))}\n`);

  // Cargo names each test program on one stream and the program answers on the other. One pipe keeps their order.
  const line = [...forCargo, "--no-fail-fast", "--", ...forTests];
  const cargo = spawn("/bin/sh", ["-c", 'exec cargo "$@" 2>&1', "sh", ...line], {
    stdio: ["inherit", "pipe", "inherit"],
    env: { ...process.env, CARGO_TERM_QUIET: "false" },
  });
  cargo.stdout.on("data", (chunk: Buffer) => {
    keep(chunk);
    process.stdout.write(chunk);
  });
  relay(cargo);
}

/** The folders that the paths in Cargo's output start from. */
function layout(forCargo: string[]): { cwd: string; root?: string } {
  const selectsProject = (arg: string, index: number): boolean =>
    /^(\+|--manifest-path)/.test(arg) || forCargo[index - 1] === "--manifest-path";
  const [toolchain = [], flags = []] = [true, false].map((wanted) =>
    forCargo.filter(selectsProject).filter((arg) => arg.startsWith("+") === wanted),
  );
  const locate = [...toolchain, "locate-project", "--workspace", "--message-format=plain", ...flags];
  const manifest = spawnSync("cargo", locate, { encoding: "utf8" }).stdout?.trim();
  return { cwd: process.cwd(), root: manifest ? dirname(manifest) : undefined };
}
