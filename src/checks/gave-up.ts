import { stripVTControlCharacters } from "node:util";

/** What a compiler or linter prints when it could not parse its input, and so never looked for other errors. */
const SIGNS = {
  tsc: /\berror TS(100[2359]|101[02]|1068|1109|1110|112[678]|113[124567]|1146|116[01]|1185|1434|1700[28]):/,
  eslint: /^\s+\d+:\d+\s+error\s+Parsing error: /m,
  biome: /^\S+:\d+:\d+ parse /m,
  python: /errors prevented further checking|\b(invalid-syntax|SyntaxError): |\bE999\b/,
  gccAndClang: /: fatal error: /,
  go: /\.go:\d+:\d+: (syntax error: |expected )/,
  rustc:
    /\berror: (this file contains an unclosed delimiter|(unexpected|mismatched) closing delimiter|expected )/,
  javac: /\.java:.*(['>] expected$|reached end of file while parsing|illegal start of|unclosed )/m,
};

/** Whether the count of diagnostics in this output says nothing of how many are left. */
export function gaveUpEarly(output: string): boolean {
  const plain = stripVTControlCharacters(output);
  return Object.values(SIGNS).some((sign) => sign.test(plain));
}
