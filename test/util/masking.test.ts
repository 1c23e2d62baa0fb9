import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutSecrets } from "../../src/schema/events/without-secrets.ts";
import { plain, spelledOut } from "../../src/surfaces/text/plain.ts";
import { learnWorkspaceSecrets, parseEnvFile } from "../../src/util/env-files.ts";
import { ByteMasker, learnSecrets, maskSecrets, TextMasker } from "../../src/util/masking.ts";
import { scratch } from "../support/scratch.ts";

const runs = { seed: 7, numRuns: 1000 };
const SHORT = "q7Zq7Zq7Zk";
const LONG = `${SHORT}+and/more`;
const ODD = 'pä"ss\\wörd#91';
learnSecrets({
  SHORT_TOKEN: SHORT,
  LONG_TOKEN: LONG,
  ODD_PASSWORD: ODD,
  DB_PASSWORD: "postgres",
  PIN_KEY: "a1B2",
});

test("a secret is masked by its name, and the longest one wins", () => {
  expect(maskSecrets(`${SHORT} ${LONG}`)).toBe("[masked secret SHORT_TOKEN] [masked secret LONG_TOKEN]");
});

test("short and common values are left alone", () => {
  const common = {
    AUTH_URL: "http://localhost:3000/api/auth",
    COOKIE_DOMAIN: "shop.example.org",
    MY_SECRET: "MY_SECRET",
  };
  learnSecrets(common);
  const text = ["postgres", "a1B2", ...Object.values(common)].join(" ");
  expect(maskSecrets(text)).toBe(text);
});

test("a secret is masked inside a URL, and inside JSON, which stays JSON", () => {
  expect(maskSecrets(`?p=${encodeURIComponent(ODD)}`)).toBe("?p=[masked secret ODD_PASSWORD]");
  expect(JSON.parse(maskSecrets(JSON.stringify({ a: ODD })))).toEqual({ a: "[masked secret ODD_PASSWORD]" });
});

test("each line of a private key is masked on its own", () => {
  const body = ["bm90IGEgcmVhbCBrZXksIGxpbmUgb25l", "bm90IGEgcmVhbCBrZXksIGxpbmUgdHdv"];
  learnSecrets({ SIGNING_KEY: ["-----BEGIN KEY-----", ...body, "-----END KEY-----"].join("\n") });
  expect(maskSecrets(`2\t${body[0]}\n3\t${body[1]}`)).not.toContain("bm90");
});

test("a secret of any length is masked whole", () => {
  const huge = Array.from({ length: 15_000 }, (_, index) => `Z${index}`).join("");
  learnSecrets({ STORE_KEY: huge });
  expect(maskSecrets(`<${huge}>`)).toMatch(/^<(\[masked secret STORE_KEY\])+>$/);
});

test("wherever text or bytes are cut, the result is that of masking the whole", () => {
  const pieces = fc.array(fc.constantFrom(SHORT, LONG, ODD, "q7Z", "q", "k", "+and", "pä", " ", "€"));
  const inChunks = (whole, sizes, masker) => {
    const shown = [];
    for (let at = 0, turn = 0; at < whole.length; turn++) {
      const end = at + sizes[turn % sizes.length];
      shown.push(masker.push(whole.slice(at, end)));
      at = end;
    }
    return [...shown, masker.end()];
  };
  fc.assert(
    fc.property(pieces, fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 }), (parts, sizes) => {
      const text = parts.join("");
      const expected = maskSecrets(text);
      for (const secret of [SHORT, ODD]) expect(expected).not.toContain(secret);
      expect(inChunks(text, sizes, new TextMasker()).join("")).toBe(expected);
      expect(Buffer.concat(inChunks(Buffer.from(text), sizes, new ByteMasker())).toString()).toBe(expected);
    }),
    runs,
  );
});

test("output that holds no secret passes at once, and byte for byte", () => {
  const bytes = Buffer.from([0xff, 0x00, 0xc3, 0x0a]);
  expect(new ByteMasker().push(bytes)).toEqual(bytes);
});

test("an event keeps what a resume depends on, and loses the secret everywhere else", () => {
  const checks = [{ name: `T=${SHORT} make`, run: `T=${SHORT} make` }];
  const event = { type: "run.started", workspace: `/${SHORT}`, goal: { objective: SHORT, checks } };
  expect(withoutSecrets(event)).toEqual({
    ...event,
    goal: { objective: "[masked secret SHORT_TOKEN]", checks },
  });
});

test("the .env files of a workspace give their secrets, but not their examples or plain settings", () => {
  learnWorkspaceSecrets(
    scratch({
      ".env": "export API_TOKEN=r00tValue9x # note\r\nHOST=Db7.example.org\nURL='pg://me:s3cr3tPw77@db/x'",
      "apps/web/.env.local": 'WEB_SECRET="n3stedValue"',
      ".env.example": "API_TOKEN=YOUR_TOKEN_HERE",
      "py/.env/bin/python": "",
    }),
  );
  expect(maskSecrets("r00tValue9x s3cr3tPw77 n3stedValue Db7.example.org YOUR_TOKEN_HERE")).toBe(
    "[masked secret API_TOKEN] [masked secret URL] [masked secret WEB_SECRET] Db7.example.org YOUR_TOKEN_HERE",
  );
});

test("a .env file gives back the values that were written, whatever follows them", () => {
  const value = fc.stringMatching(/^[\w+/=:@.-]{1,20}$/);
  const variables = fc.dictionary(fc.stringMatching(/^KEY_[A-Z]{6}$/), value);
  const noise = fc.string({ unit: fc.constantFrom("a", "=", '"', "'", "`", "\\", "\n", "#", " ", "$") });
  fc.assert(
    fc.property(variables, fc.constantFrom("", '"', "'"), noise, (written, quote, tail) => {
      const text = Object.entries(written).map(([name, text]) => `${name} = ${quote}${text}${quote} # why\n`);
      expect(parseEnvFile(text.join("") + tail)).toMatchObject(written);
    }),
    runs,
  );
});

test("nothing that a terminal obeys is left in any text, and JSON keeps its meaning", () => {
  const units = [
    "\u001b",
    "[",
    "]",
    "2J",
    "52;c;",
    "\u0007",
    "\u009b",
    "\u009d",
    "\r",
    "\b",
    "\u007f",
    "\u202e",
    "é",
  ];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...units) }), (text) => {
      const json = spelledOut(JSON.stringify(text));
      for (const shown of [plain(text), spelledOut(text), json]) expect(shown).toMatch(/^[ -~\né\ufffd]*$/);
      expect(JSON.parse(json)).toBe(text);
    }),
    runs,
  );
});

test("a secret that colours have split is still kept from the terminal", () => {
  expect(plain(`q7Z\u001b[31mq7Z\u001b[0mq7Zk`)).toBe("[masked secret SHORT_TOKEN]");
});
