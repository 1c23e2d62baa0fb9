const { claim, escaped, titlePattern, watch } = require("./channel.cjs");

/** Adds our reporter to the configuration that Jest has read. A flag would replace the project's reporters. */
module.exports = function probeJest(jestConfig) {
  async function readConfigs(argv, ...rest) {
    const record = argv.listTests || argv.showConfig || argv.clearCache ? undefined : claim("jest");
    if (!record) return jestConfig.readConfigs(argv, ...rest);
    const configs = await jestConfig.readConfigs({ ...argv, ...alone(watch.only) }, ...rest);
    const { globalConfig } = configs;
    const ours = [require.resolve("./jest-reporter.cjs"), {}];
    const reporters = [...(globalConfig.reporters ?? [["default", {}]]), ours];
    require("./jest-reporter.cjs").record = record;
    return { ...configs, globalConfig: Object.freeze({ ...globalConfig, bail: 0, reporters }) };
  }
  return { __esModule: true, ...jestConfig, readConfigs };
};

function alone(only) {
  if (!only?.file) return {};
  return {
    _: [`${escaped(only.file)}$`],
    runTestsByPath: false,
    testNamePattern: titlePattern(only.title),
    passWithNoTests: true,
    coverageThreshold: "{}",
  };
}
