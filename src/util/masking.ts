import { secretValues } from "./secrets.ts";

/** No language would parse it, so it is not mistaken for honest text, and JSON needs no escape for it. */
const MASK = /\[masked secret \w+\]/g;
/** The value of an AUTH_URL or a COOKIE_DOMAIN, which also stands all over the project's code. */
const PLAIN_ADDRESS =
  /^(https?:\/\/)?(localhost|[\d.]{7,15}|[a-z\d.-]+\.[a-z]{2,6})(:\d+)?(\/[a-z._-]{0,16}\d?)*$/;
/** A line of a secret that is shorter than this could as well be anything. */
const SHORTEST_LINE = 16;
/** A regular expression cannot hold a very long text, so such a secret is masked piece by piece. */
const PIECE = 4096;

/** Every spelling of each known secret, and its mask. Like the environment, this is the whole process's. */
const masks = new Map<string, string>();
let known: { text: Matcher; bytes: Matcher } | undefined;

interface Matcher {
  masks: ReadonlyMap<string, string>;
  /** Tries the longest spelling first. */
  pattern: RegExp;
}

/** From now on, masks the secrets among these variables. `areKeys` says that they are secrets, whatever their names. */
export function learnSecrets(
  variables: Readonly<Record<string, string | undefined>>,
  { areKeys = false } = {},
): void {
  for (const [name, value] of Object.entries(variables)) {
    const mask = `[masked secret ${name.replace(/\W/g, "_")}]`;
    const secrets = secretValues({ [areKeys ? "API_KEY" : name]: value });
    for (const secret of secrets.filter((text) => !PLAIN_ADDRESS.test(text) && !mask.includes(text))) {
      for (const spelling of spellingsOf(secret)) masks.set(spelling, masks.get(spelling) ?? mask);
    }
  }
  known = undefined;
}

export function maskSecrets(text: string): string {
  return replace(text, matchers().text);
}

export function masksIn(text: string): string[] {
  return text.match(MASK) ?? [];
}

/** Masks text that comes in pieces. It holds back only an end that could be the start of a secret. */
export class TextMasker {
  #held = "";

  constructor(private readonly matcher: Matcher = matchers().text) {}

  push(piece: string): string {
    const { masks, pattern } = this.matcher;
    if (masks.size === 0) return piece;
    const text = this.#held + piece;
    let [shown, done, doubtful] = ["", 0, this.#doubtFrom(text, 0)];
    for (const { 0: secret, index } of text.matchAll(pattern)) {
      if (index >= doubtful) break;
      shown += text.slice(done, index) + masks.get(secret);
      done = index + secret.length;
      if (done > doubtful) doubtful = this.#doubtFrom(text, done);
    }
    this.#held = text.slice(doubtful);
    return shown + text.slice(done, doubtful);
  }

  end(): string {
    const rest = replace(this.#held, this.matcher);
    this.#held = "";
    return rest;
  }

  /** The first place at or after `from` where a secret may have begun, and not yet ended. */
  #doubtFrom(text: string, from: number): number {
    let first = text.length;
    for (const secret of this.matcher.masks.keys()) {
      let at = text.indexOf(secret.charAt(0), Math.max(from, text.length - secret.length + 1));
      while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(secret.charAt(0), at + 1);
      if (at >= 0 && at < first) first = at;
    }
    return first;
  }
}

/** The same for a command's output, which may be cut inside a character, or not be text at all. */
export class ByteMasker {
  readonly #matcher = matchers().bytes;
  readonly #masker = new TextMasker(this.#matcher);

  push(chunk: Buffer): Buffer {
    if (this.#matcher.masks.size === 0) return chunk;
    return Buffer.from(this.#masker.push(chunk.toString("latin1")), "latin1");
  }

  end(): Buffer {
    return Buffer.from(this.#masker.end(), "latin1");
  }
}

/** As it is, inside JSON, inside a URL, and line by line, as a numbered listing shows a private key. */
function spellingsOf(secret: string): string[] {
  const lines = secret
    .split(/\r?\n|\\n/)
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_LINE && /^[\w+/=]+$/.test(line));
  const wellFormed = Buffer.from(secret).toString();
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(wellFormed), ...lines].flatMap(
    piecesOf,
  );
}

function piecesOf(text: string): string[] {
  const count = Math.ceil(text.length / PIECE);
  const size = Math.ceil(text.length / count);
  return Array.from({ length: count }, (_, index) => text.slice(index * size, (index + 1) * size));
}

function matchers(): { text: Matcher; bytes: Matcher } {
  if (known) return known;
  learnSecrets(process.env);
  known = {
    text: matcherFor((spelling) => spelling),
    bytes: matcherFor((spelling) => Buffer.from(spelling).toString("latin1")),
  };
  return known;
}

function matcherFor(encode: (spelling: string) => string): Matcher {
  const encoded = new Map([...masks].map(([spelling, mask]) => [encode(spelling), mask]));
  const alternatives = [...encoded.keys()]
    .sort((a, b) => b.length - a.length)
    .map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return { masks: encoded, pattern: new RegExp(alternatives.join("|"), "g") };
}

function replace(text: string, { masks, pattern }: Matcher): string {
  return masks.size === 0 ? text : text.replace(pattern, (secret) => masks.get(secret) ?? secret);
}
