import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { markup } from "../report/markup.ts";
import { STYLE } from "../report/style.ts";
import { PAGE_STYLE } from "./style.ts";

/** The bundle of browser/main.ts, which the build puts beside the command. */
const SCRIPT = new URL("page.js", import.meta.url);
const SHEET = STYLE + PAGE_STYLE;
const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="8" fill="#2f62d0"/><path d="M4.5 8.5 7 11l4.5-5.5" fill="none" stroke="#fff" stroke-width="2"/></svg>`;

/** The whole page in one response, under a policy that lets it load nothing and run nothing else. */
export function pageDocument(): { headers: Record<string, string>; html: string } {
  const script = readFileSync(SCRIPT, "utf8");
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(SHEET)}`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": policy.join("; "),
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
  const body = `<div id="app"><noscript>This page needs JavaScript. For one that does not: untildone report --html FILE</noscript></div>
<script type="module">${script}</script>`;
  return { headers, html: documentOf(body) };
}

/** What a browser shows in place of the page. It has no script, and nothing of any run. */
export function refusalDocument(reason: string): string {
  return documentOf(markup`<main class="list"><h1>untildone</h1><p>${reason}</p></main>`.text);
}

function documentOf(body: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>untildone</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${SHEET}</style>
</head>
<body>
${body}
</body>
</html>
`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
