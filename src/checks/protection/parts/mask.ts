const SLASH_COMMENT = String.raw`//.*|/\*[\s\S]*?\*/`;
const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;

const NOT_CODE = {
  rust: String.raw`${SLASH_COMMENT}|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^'\n]*|[^'\\\n])'`,
  go: `${SLASH_COMMENT}|${QUOTED}|\`[^\`]*\``,
  javascript: `${SLASH_COMMENT}|${QUOTED}|\`(?:\\\\.|[^\`\\\\])*\`|(?<=[(,=] *)/(?:\\\\.|[^/\\\\\\n])+/`,
  python: String.raw`#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|${QUOTED}`,
};

export type Language = keyof typeof NOT_CODE;

/** The text at the same length, with comments as spaces and literals as quotes, so that brackets can be counted. */
export function mask(text: string, language: Language): string {
  return text.replace(new RegExp(NOT_CODE[language], "gu"), (found) =>
    (/^(\/[/*]|#)/.test(found) ? " " : '"').repeat(found.length),
  );
}

/** The place after the bracket that closes the one at `open`, in masked text. */
export function afterClosing(masked: string, open: number): number | undefined {
  let depth = 0;
  for (let at = open; at < masked.length; at++) {
    if ("([{".includes(masked.charAt(at))) depth++;
    else if (")]}".includes(masked.charAt(at)) && --depth === 0) return at + 1;
  }
  return undefined;
}
