import { expect, test } from "vitest";
import { secretNames, secretValues, withoutProviderKeys } from "../../src/util/secrets.ts";

const RANDOM = "q7Zr2LmX9vKp4TnB";

test.each([
  "GITHUB_TOKEN",
  "AWS_SECRET_ACCESS_KEY",
  "PGPASSWORD",
  "MYSQL_PWD",
  "stripe_key",
  "npm_config__authToken",
])("%s looks like a secret", (name) => {
  expect(secretNames({ [name]: RANDOM })).toEqual([name]);
  expect(secretValues({ [name]: RANDOM })).toEqual([RANDOM]);
});

test.each([
  "PATH",
  "PWD",
  "OLDPWD",
  "GIT_AUTHOR_NAME",
  "TOKENIZERS_PARALLELISM",
  "GIT_CONFIG_KEY_0",
  "SSL_KEY_FILE",
  "KEYBOARD",
])("%s does not", (name) => {
  expect(secretNames({ [name]: RANDOM })).toEqual([]);
});

test("a secret is known by its shape under any name, and a URL by its password", () => {
  const token = `ghp_${"a1".repeat(18)}`;
  const environment = {
    MINE: token,
    DATABASE_URL: `postgres://app:${RANDOM}@db/app`,
    SITE: "http://db:80/a@b",
  };
  expect(secretNames(environment)).toEqual(["MINE", "DATABASE_URL"]);
  expect(secretValues(environment)).toEqual([token, RANDOM]);
});

test("a proxy is passed on, and its password is masked", () => {
  const environment = { https_proxy: `http://me:${RANDOM}@proxy:3128` };
  expect(secretNames(environment)).toEqual([]);
  expect(secretValues(environment)).toEqual([RANDOM]);
});

test.each(["postgres", "x", "password123", "test-secret", "12345678", "/home/me/key.json"])(
  "the value %s is withheld, but too common to mask",
  (value) => {
    expect(secretNames({ DB_PASSWORD: value })).toEqual(["DB_PASSWORD"]);
    expect(secretValues({ DB_PASSWORD: value })).toEqual([]);
  },
);

test("no child gets a provider key, nor a copy of one", () => {
  const environment = {
    OPENAI_API_KEY: RANDOM,
    HEADER: `Bearer ${RANDOM}`,
    GEMINI_API_KEY: "x",
    EDITOR: "x",
  };
  expect(withoutProviderKeys(environment)).toEqual({ EDITOR: "x" });
});

test.each([
  ["PARTITION_KEY", "customerId"],
  ["SORT_KEY", "CREATED_AT"],
  ["TOKEN_HEADER", "X-Auth-Token"],
  ["CACHE_KEY", "app:userProfile:v2"],
  ["PASSWORD_FIELD", "newPassword"],
])("%s=%s names something, and is not masked", (name, value) => {
  expect(secretValues({ [name]: value })).toEqual([]);
});

test("words are still a secret where the name says that they are a credential", () => {
  expect(secretValues({ DB_PASSWORD: "correctHorseBattery" })).toEqual(["correctHorseBattery"]);
});
