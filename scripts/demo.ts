import { cpSync } from "node:fs";
import { join } from "node:path";
import { acting, call, edit, say } from "../test/support/script.ts";
import { scriptedServer } from "../test/support/scripted-server.ts";
import { main, ROOT, Scratch } from "./script.ts";

const RUN = ["run", "make all tests pass", "--max-steps", "40"];

// It fixes one bug of two and claims success, as models do, so that the checks have something to catch.
const SCRIPT = [
  call("read_file", { path: "cart.js" }),
  edit("cart.js", "item.price", "item.price * item.quantity"),
  say("I have fixed the bug. All tests pass now."),
  edit("cart.js", "amount > FREE_SHIPPING_FROM", "amount >= FREE_SHIPPING_FROM"),
  say("An order of exactly 50 was charged for shipping. That is fixed too."),
];

await main(async () => {
  const scratch = new Scratch("demo");
  cpSync(join(ROOT, "scripts/demo-project"), scratch.workspace, { recursive: true });
  console.log(`A small project with two failing tests is in ${scratch.workspace}`);

  const exitCode = process.env.UNTILDONE_MODEL ? await scratch.show(RUN) : await runScripted(scratch);
  console.log("\nWhat changed:");
  await scratch.show(["diff"]);
  console.log(`\nTo look at this run again, set UNTILDONE_HOME=${scratch.state} and go to that project.`);
  return exitCode;
});

async function runScripted(scratch: Scratch): Promise<number> {
  console.log(
    "UNTILDONE_MODEL is not set, so the model is a SCRIPT with fixed replies. The command, its tools and the tests are real.\n",
  );
  const server = await scriptedServer(acting(SCRIPT));
  try {
    return await scratch.show([...RUN, "--model", "scripted", "--base-url", server.url]);
  } finally {
    server.close();
  }
}
