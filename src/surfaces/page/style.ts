/** What the live page adds to the report's style sheet, whose colours it uses. */
export const PAGE_STYLE = `
body { max-width: none; padding: 0; }
main { min-width: 0; padding: 20px 32px 48px; }
main.list { max-width: 980px; margin: 0 auto; }
h1 { margin: 12px 0 2px; font-size: clamp(20px, 4vw, 26px); }
h2 { margin: 30px 0 10px; font-size: 15px; }
nav { display: flex; justify-content: space-between; align-items: center; margin-bottom: 22px; }
nav a { color: var(--ink); font-weight: 700; letter-spacing: -0.02em; text-decoration: none; }
.run nav a::before { content: "‹ " / ""; color: var(--quiet); }
.run nav a::after { content: "all runs"; margin-left: 10px; color: var(--quiet); font-size: 13px; font-weight: 400; letter-spacing: 0; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.rows :focus-visible, .entries:focus-visible, .file :focus-visible { outline-offset: -2px; }
#header:focus, #approvals:focus { outline: none; }
.card { border: 1px solid var(--rule); border-radius: 10px; background: var(--card); }
.status { display: inline-block; padding: 1px 10px; font-size: 12px; text-align: center; }
.note.warning { color: var(--warning); }
.place { margin: 0; overflow-wrap: anywhere; }
.place a { color: var(--accent); }
.reason { font-size: 15px; overflow-wrap: anywhere; }
.problem { padding: 8px 12px; border-radius: 8px; background: var(--removed); font-size: 14px; white-space: pre-wrap; }
#connection { position: sticky; z-index: 2; top: 0; }
.offline { margin: 0; padding: 8px 16px; border-bottom: 2px solid var(--warning); background: var(--card); font-size: 14px; text-align: center; }
.skip { margin: -12px 0; font-weight: 400; }
@media (min-width: 901px) { .skip:not(:focus) { opacity: 0; pointer-events: none; } }

button, input, textarea { padding: 6px 12px; border: 1px solid var(--rule); border-radius: 8px; background: var(--card); color: inherit; font: inherit; font-size: 14px; }
button { padding-inline: 16px; font-weight: 600; cursor: pointer; }
button:hover { border-color: var(--quiet); }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--card); }
button[aria-disabled="true"] { opacity: 0.55; cursor: progress; }
::placeholder { color: var(--quiet); }
progress { display: block; width: 100%; height: 4px; border: 0; border-radius: 2px; appearance: none; overflow: hidden; background: var(--rule); }
::-webkit-progress-bar { background: var(--rule); }
::-webkit-progress-value { background: var(--mark, var(--accent)); }
::-moz-progress-bar { background: var(--mark, var(--accent)); }

#helm, #control, #control > span, #machine, .answers { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 10px; }
#helm { margin-top: 16px; }
#control { margin-left: auto; font-size: 13px; }
#machine { --mark: var(--warning); gap: 6px 20px; margin: 0; padding: 0; list-style: none; }
#machine.is-running { --mark: var(--accent); }
#machine.is-done { --mark: var(--good); }
#machine.is-failed, #machine.is-crashed { --mark: var(--bad); }
#machine li { position: relative; margin: 0; padding: 3px 11px; border-radius: 20px; background: var(--wash); color: var(--quiet); font-size: 13px; }
#machine li + li::before { content: ""; position: absolute; top: 50%; right: calc(100% + 4px); width: 12px; border-top: 1.5px solid var(--rule); }
#machine [aria-current] { background: var(--mark); color: var(--card); font-weight: 600; }
#figures { grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); margin-top: 18px; }
dd b { font-size: clamp(18px, 2vw, 22px); }
#budget { --mark: var(--quiet); display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 8px 24px; margin: 14px 2px 0; }
#budget label { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 3px 8px; color: var(--quiet); font-size: 12px; }
#budget span:first-child { text-transform: capitalize; }

.approval { margin-top: 20px; padding: 6px 16px 14px; border-color: var(--warning); }
.subject { margin-top: -4px; font: 14px/1.5 var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }
.approval pre { max-height: 40vh; margin-bottom: 10px; padding: 8px 0; font: 12.5px/1.6 var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }
#standing-answers { margin-top: 16px; }
#standing-answers form { display: flex; justify-content: space-between; align-items: center; gap: 12px; padding: 8px 16px; overflow-wrap: anywhere; }
#standing-answers .note { display: block; }
#standing-answers button { flex: none; }
.answers { font-size: 13px; }
.answers label { display: flex; align-items: center; gap: 4px; }
.answers > input { flex: 1 1 160px; min-width: 0; }

.plan { margin: 0; padding: 8px 16px; list-style: none; font-size: 14px; }
.plan li { display: flex; gap: 10px; overflow-wrap: anywhere; }
.mark { flex: none; width: 1em; color: var(--quiet); text-align: center; }
.plan .done { color: var(--quiet); }
.doing { font-weight: 600; }
.done .mark, .mark.ok { color: var(--good); }
.doing .mark, .mark.running { color: var(--accent); }
.blocked .mark, .mark.failed { color: var(--bad); }

.rows { overflow: hidden; }
.rows details:not(.file) { margin: 0; }
.rows > * + *, [id$="older-rounds"] > details { border-top: 1px solid var(--rule); }
.rounds details:not(.file) > summary { display: flex; flex-wrap: wrap; gap: 0 14px; align-items: baseline; padding: 8px 16px; }
.rounds details:not(.file) > summary::before, summary.row b::before { content: "›" / ""; color: var(--quiet); }
summary.row b::before { display: inline-block; margin-right: 8px; }
.rounds details:not(.file)[open] > summary::before, [open] > summary.row b::before { rotate: 90deg; }
summary b { font-weight: 600; }
.result { flex: 1 1 180px; min-width: 0; }
.rounds .diff { padding: 0 16px 8px; }
.row { display: grid; grid-template-columns: 96px minmax(0, 1fr) 130px 120px; gap: 4px 18px; align-items: center; padding: 11px 16px; color: inherit; text-decoration: none; }
a.row:hover, .rows summary:hover { background: var(--wash); }
.what > *, .spent > * { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.what > .why { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; white-space: normal; overflow-wrap: anywhere; }
.what b { font-size: 14.5px; font-weight: 600; }
.bar { --mark: var(--good); line-height: 1.9; }
.spent { text-align: right; }
#batches details > :not(summary) { background: var(--page); }
#batches details > :not(summary) b { font-weight: 400; }
.wide { grid-column: span 2; }

.run { display: grid; grid-template-columns: minmax(0, 1fr) clamp(360px, 36vw, 620px); max-width: 1720px; margin: 0 auto; }
#talk { position: sticky; top: 0; display: flex; flex-direction: column; height: 100dvh; border: solid var(--rule); border-width: 0 1px; background: var(--card); }
#talk h2 { margin: 0; padding: 20px 20px 12px; border-bottom: 1px solid var(--rule); }
#transcript { flex: 1; min-height: 0; }
.entries { height: 100%; padding: 4px 20px 14px; overflow-y: auto; font-size: 14px; overflow-wrap: anywhere; }
.entries > form, #asking { margin: 10px 0; text-align: center; }
.entries pre { max-height: 50vh; margin: 4px 0 8px; border: 1px solid var(--rule); border-radius: 6px; background: var(--page); }
.entries pre span { padding: 0 10px; }
#asking button { border-color: var(--warning); color: var(--warning); }
.reply, .user { margin: 10px 0; }
.reply p { white-space: pre-line; }
.user { width: fit-content; max-width: 88%; margin-left: auto; padding: 6px 12px; border-radius: 12px 12px 3px; background: color-mix(in srgb, var(--accent) 14%, var(--card)); white-space: pre-wrap; }
.attempt { float: left; margin-right: 6px; color: var(--quiet); font-size: 13px; line-height: 1.75; }
.delegated { padding-left: 12px; border-left: 2px solid var(--rule); }
.call details { margin: 0; }
.call summary { display: flex; gap: 8px; padding: 2px 0; color: var(--quiet); font: 12.5px/1.6 var(--mono); }
.call summary:hover { color: var(--ink); }
.call summary b { flex: none; color: var(--ink); }
.call details:not([open]) summary > :last-child { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.notice, .verdict, .ending { margin: 10px 0; font-size: 13px; }
.notice p, .verdict p, .ending p { margin: 0; white-space: pre-line; }
.notice:has(> .strong:first-child), .ending { margin-top: 14px; padding-top: 10px; border-top: 1px solid var(--rule); }
.entries > .notice:first-child { margin-top: 0; border: 0; }
#say { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 6px 8px; align-items: end; padding: 12px 20px; border-top: 1px solid var(--rule); }
#say textarea { background: var(--page); resize: none; }
#say p { grid-column: 1 / -1; margin: 0; font-size: 12px; }

@media (max-width: 900px) {
  main { padding: 14px 14px 28px; }
  .run { display: block; }
  #talk { position: static; height: 90dvh; border-width: 1px 0 0; }
  #talk h2, .entries, #say { padding-inline: 14px; }
  button { min-height: 42px; }
  input, textarea { font-size: 16px; }
  #machine { gap: 6px 4px; }
  #machine li { padding-inline: 8px; font-size: 12px; }
  #machine li + li::before { content: none; }
}
@media (max-width: 640px) {
  .row { grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); }
  .row .status { justify-self: start; }
  .row .what { grid-column: 1 / -1; order: 1; }
  .row .bar { grid-column: 1 / -1; order: 2; }
  .answers > input { flex-basis: 100%; }
  .answers label { flex-basis: 100%; min-height: 32px; }
  .answers button { flex: 1; }
  #machine li:first-child:not([aria-current]) { display: none; }
  .row > span:empty { display: none; }
  .spent > * { display: inline; margin-left: 8px; white-space: normal; }
}
`;
