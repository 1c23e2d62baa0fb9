import { posix } from "node:path";
import { hasTestName } from "../test-files.ts";
import type { Launch } from "./launchers.ts";
import type { Simple } from "./words.ts";

const JUDGE_NAME = /^(run[-_]?)?(tests?|checks?|verify|spec|grade|acceptance)([._-]|$)|^(mvnw|gradlew)$/i;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|cmd|pkg)\//;
const PRODUCT_NAME = /^(main|__main__|index|app|cli|server|solve|solution|manage)(\.|$)/;
const ASSERTS = /\bassert\b|\bexpect(ed)?\b/i;
const DRIVES_OTHER_CODE = /(from|require\(|import\(?) *["']\.|subprocess|child_process|^from \w+ import /m;
const DEFINES_CODE = /^(def|class|export) /m;
const GIVEN_DATA = /(\b|_)(expected|golden|want|baseline|reference|inputs?|cases)(\b|[_\d])/i;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|rb|c|cc|cpp|h|sh)$/;
const CONFIG_FLAG = /^--(config(-file)?|project|rcfile|require|import|setupFiles|test-reporter)$/;
/** These mean other things to other programs, so the file must look the part too. */
const SHORT_FLAG = /^-[cpr]$/;
const CONFIG_NAME = /\.(json|ini|toml|cfg|ya?ml)$|config|setup/;
const READS_DATA = /^(wc|grep|cp|rm|head|jq|yq|cat|sed)$/;

export interface RunFile {
  path: string;
  text: string;
  isShell: boolean;
  /** The package names it as its entry or command. */
  shipped: boolean;
  /** The check looks at what it prints. */
  judged: boolean;
  objective: string;
}

/**
 * A file that a check runs is either the judge, or the program under test. To protect the latter would
 * refuse the very fix that was asked for, so doubt counts against protection.
 */
export function isJudge({ path, text, isShell, shipped, judged, objective }: RunFile): boolean {
  const name = posix.basename(path);
  if (hasTestName(path)) return true;
  if (shipped || PRODUCT_FOLDER.test(path)) return false;
  if (JUDGE_NAME.test(name)) return true;
  if (judged || PRODUCT_NAME.test(name) || asksToChange(objective, name)) return false;
  return isShell || (ASSERTS.test(text) && DRIVES_OTHER_CODE.test(text) && !DEFINES_CODE.test(text));
}

/** The expected data and the configuration that a command is given. */
export function namedFiles({ inputs }: Simple, { program, args, file }: Launch): string[] {
  const words = args.flatMap((word) => word.split("="));
  const isData = (word: string): boolean => GIVEN_DATA.test(posix.basename(word)) && !CODE.test(word);
  const configures = (word: string, flag = ""): boolean =>
    CONFIG_FLAG.test(flag) || (SHORT_FLAG.test(flag) && CONFIG_NAME.test(word) && !READS_DATA.test(program));
  return [
    ...inputs.filter(isData),
    ...words.filter((word, at) => isData(word) || (!file && configures(word, words[at - 1]))),
  ];
}

/** "Fix deploy.sh" asks for a change to it. "Make ci.sh pass" does not. */
function asksToChange(objective: string, name: string): boolean {
  const after = objective.split(name)[1];
  return after !== undefined && !/^\W*(to )?(pass|succeed|green|exit)/.test(after);
}
