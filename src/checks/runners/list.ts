import { bun } from "./bun.ts";
import { cargo } from "./cargo.ts";
import { ctest } from "./ctest.ts";
import { deno } from "./deno.ts";
import { go } from "./go.ts";
import { gradle } from "./gradle.ts";
import { jest } from "./jest.ts";
import { make } from "./make.ts";
import { maven } from "./maven.ts";
import { mocha } from "./mocha.ts";
import { nextest } from "./nextest.ts";
import { node } from "./node.ts";
import { phpunit } from "./phpunit.ts";
import { playwright } from "./playwright.ts";
import { pytest } from "./pytest.ts";
import { rspec } from "./rspec.ts";
import type { Runner } from "./runner.ts";
import { tape } from "./tape.ts";
import { unittest } from "./unittest.ts";
import { vitest } from "./vitest.ts";

/** Within a language, the first runner that finds a command is chosen. */
export const RUNNERS: readonly Runner[] = [
  make,
  node,
  vitest,
  jest,
  mocha,
  tape,
  playwright,
  bun,
  deno,
  unittest,
  pytest,
  go,
  nextest,
  cargo,
  maven,
  gradle,
  ctest,
  rspec,
  phpunit,
];

/** A pattern that matches whatever that of any runner does. */
export function anyRunners(patternOf: (runner: Runner) => RegExp | undefined, flags = ""): RegExp {
  return new RegExp(RUNNERS.flatMap((runner) => patternOf(runner)?.source ?? []).join("|"), flags);
}
