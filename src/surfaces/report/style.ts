/** The page's one style sheet, which also colours the charts. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fbfaf8; --card: #fff; --ink: #1d2127; --quiet: #646c77; --rule: #e4e2dd; --wash: #f0eeea;
  --good: #17794a; --warning: #9a6200; --bad: #c2362f; --accent: #2f62d0; --spend: #7b52c4;
  --added: #e4f5e9; --removed: #fcebe9;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14161a; --card: #1b1e24; --ink: #e6e8eb; --quiet: #99a1ad; --rule: #2d323a; --wash: #262a32;
    --good: #56c98b; --warning: #e3b04f; --bad: #f4837a; --accent: #7ba5ff; --spend: #b79af0;
    --added: #163223; --removed: #3c1f1f;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 920px; margin: 0 auto; padding: 40px 20px; background: var(--page); color: var(--ink);
  font: 15px/1.55 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: break-word;
}
h1 { margin: 14px 0 6px; font-size: clamp(22px, 5vw, 30px); line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin: 38px 0 12px; font-size: 18px; letter-spacing: -0.01em; }
p, ul { margin: 8px 0; }
ul { padding-left: 22px; }
li { margin: 4px 0; }
code { padding: 1px 5px; border-radius: 4px; background: var(--wash); color: var(--ink); font: 0.87em var(--mono); }
blockquote { margin: 8px 0; padding: 2px 14px; border-left: 3px solid var(--rule); white-space: pre-wrap; }
footer { margin-top: 40px; padding-top: 14px; border-top: 1px solid var(--rule); }
.good { color: var(--good); }
.warning { color: var(--warning); }
.bad { color: var(--bad); }
.strong { font-weight: 600; }
.quiet, .note, .byline, dt, dd, th { color: var(--quiet); }
.note, .byline, dt, dd, th, figcaption { font-size: 13px; }
.byline { display: flex; flex-wrap: wrap; gap: 6px 12px; align-items: center; margin: 0; }
.status { padding: 2px 12px; border: 1.5px solid; border-radius: 20px; font-weight: 700; text-transform: capitalize; }
.status.strong { color: var(--accent); }
.reason { font-size: 16px; white-space: pre-wrap; }

dl > div, figure, .table, .file { border: 1px solid var(--rule); border-radius: 10px; background: var(--card); }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 10px; margin: 22px 0 0; }
dl > div { padding: 12px 16px; }
dd { margin: 0; }
dd b { display: block; color: var(--ink); font-size: clamp(19px, 2.7vw, 25px); line-height: 1.35; letter-spacing: -0.02em; }

.table { max-height: 80vh; margin: 10px 0; overflow: auto; }
section > .table { max-height: none; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 16px; text-align: left; vertical-align: top; }
th { white-space: nowrap; position: sticky; top: 0; background: var(--card); font-weight: 500; }
td { border-top: 1px solid var(--rule); }
td code { padding: 0; background: none; overflow-wrap: anywhere; }
.figure { text-align: right; white-space: nowrap; }
details { margin: 8px 0; }
summary { cursor: pointer; font-size: 14px; }

figure { margin: 10px 0; padding: 12px 26px 8px 58px; }
figcaption { display: flex; flex-wrap: wrap; gap: 0 14px; margin: 0 -10px 16px -42px; }
figcaption b { margin-right: auto; font-size: 14px; font-weight: 600; }
.key { color: var(--quiet); }
.key::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 5px; background: var(--mark); }
.key.target::before { width: 16px; height: 4px; border-top: 2px dashed var(--good); vertical-align: 1px; }
.key.rolled-back::before { border-radius: 50%; }
.better { --mark: var(--good); }
.same, .open { --mark: var(--quiet); }
.climbing { --mark: var(--warning); }
.worse { --mark: var(--bad); }
.rollback, .rolled-back, .progress { --mark: var(--accent); }
.spend { --mark: var(--spend); }
.chart { display: block; }
.chart text { fill: var(--quiet); font-size: 11px; }
.chart rect, .chart circle, .area { fill: var(--mark); }
.chart .open, .area { opacity: 0.12; }
.chart .number { fill: var(--card); font-weight: 700; pointer-events: none; }
.chart .grid { stroke: var(--rule); }
.chart .target { stroke: var(--good); stroke-width: 1.5; stroke-dasharray: 5 4; }
.line { fill: none; stroke: var(--mark); stroke-width: 2; stroke-linejoin: round; }
.dot { stroke: var(--card); stroke-width: 1.5; }

.file { overflow: hidden; }
.file summary { padding: 9px 16px; font: 13px var(--mono); }
.file .note { padding: 0 16px; }
pre { margin: 0; border-top: 1px solid var(--rule); overflow-x: auto; }
pre code { display: block; width: max-content; min-width: 100%; padding: 0; background: none; font: 12.5px/1.6 var(--mono); tab-size: 4; }
pre span { display: block; padding: 0 16px; }
.added { background: var(--added); }
.removed { background: var(--removed); }
.hunk { background: var(--wash); color: var(--quiet); }

@media (max-width: 520px) {
  body { padding: 22px 12px; }
  table { font-size: 13px; }
  th, td { padding: 6px 8px; }
}
@media print { figure, tr { break-inside: avoid; } .table { max-height: none; } }
`;
