#!/usr/bin/env node
import { runCommand } from "./run-command.ts";

// A reader that goes away (`| head`, a closed window) must not take a run with it.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

await runCommand(process.argv.slice(2));
