import { join } from "node:path";
import { claim, escaped, selection } from "./channel.ts";
import JestReporter from "./jest-reporter.cts";

type Argv = Record<string, unknown>;

interface Configs {
  globalConfig: { bail: number; reporters?: unknown[] };
}

interface JestConfig {
  __esModule?: boolean;
  readConfigs(argv: Argv, ...rest: unknown[]): Promise<Configs>;
}

/** Adds our reporter to the configuration that Jest has read. A flag would replace the project's reporters. */
export function probe(jestConfig: JestConfig): JestConfig {
  async function readConfigs(argv: Argv, ...rest: unknown[]): Promise<Configs> {
    const record = argv.listTests || argv.showConfig || argv.clearCache ? undefined : claim("jest");
    if (!record) return jestConfig.readConfigs(argv, ...rest);
    const configs = await jestConfig.readConfigs({ ...argv, ...selected() }, ...rest);
    const { globalConfig } = configs;
    const ours = [join(__dirname, "jest-reporter.cjs"), {}];
    const reporters = [...(globalConfig.reporters ?? [["default", {}]]), ours];
    JestReporter.record = record;
    return { ...configs, globalConfig: Object.freeze({ ...globalConfig, bail: 0, reporters }) };
  }
  return { __esModule: true, ...jestConfig, readConfigs };
}

function selected(): Argv {
  const only = selection();
  if (!only) return {};
  return {
    _: only.files.map((file) => `${escaped(file)}$`),
    runTestsByPath: false,
    testNamePattern: only.pattern,
    passWithNoTests: true,
    coverageThreshold: "{}",
  };
}
