// A program, so that a test can start it as another user: one check in the default sandbox, with its result as JSON.

import { policyOf } from "../../../src/phases/permissions/sandbox-policy.ts";
import { Sandbox } from "../../../src/process/sandbox/sandbox.ts";
import { Shell } from "../../../src/process/shell.ts";

const [line, ...readOnly] = process.argv.slice(2);
const cwd = process.cwd();
const policy = policyOf({ workspace: cwd, settings: {} });
const shell = new Shell({ openSandbox: (scratch) => Sandbox.open(policy, scratch, console.error) });
shell.setReadOnly(readOnly);
const signal = new AbortController().signal;
console.log(JSON.stringify(await shell.run({ line, cwd, purpose: "check", timeoutSeconds: 280, signal })));
await shell.close();
