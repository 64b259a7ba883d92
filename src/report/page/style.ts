import { ORANGE } from "../charts.js";
import { PLOT_STYLE, WIDE } from "./plots/svg.js";

/** Under this width in pixels, plots change to their narrow drawings. */
const PHONE = 640;

export const STYLE = `
:root{color-scheme:light dark;--ink:#1f2328;--faint:#59636e;--page:#f6f8fa;--card:#fff;--rule:#d1d9e0;--stripe:#f6f7f8}
@media (prefers-color-scheme:dark){:root{--ink:#e6edf3;--faint:#9ea7b3;--page:#0d1117;--card:#151b23;--rule:#3d444d;--stripe:#1e242d}}
${PLOT_STYLE}
*{box-sizing:border-box}
[hidden]{display:none!important}
body{max-width:${WIDE + 26}px;margin:0 auto;padding:32px 12px 64px;color:var(--ink);background:var(--page);
  font:15px/1.5 system-ui,Helvetica,Arial,sans-serif;overflow-wrap:anywhere}
h1{margin:8px 0 12px;font-size:23px;line-height:1.35;font-weight:600}
h2{margin:44px 0 12px;padding-top:12px;border-top:1px solid var(--rule);font-size:19px}
h3{margin:24px 0 8px;font-size:15px}
ul{padding-left:20px}
li{margin:4px 0}
a{color:inherit}
summary{margin:12px 0;cursor:pointer}
.faint,figcaption{color:var(--faint);font-size:13.5px;white-space:pre-line}
.warnings{padding:8px 12px;border-left:4px solid ${ORANGE};background:var(--card);list-style:none;font-size:14px}
figure{margin:0}
figcaption{margin-top:6px}
svg,.scroll,pre,.replay{border:1px solid var(--rule);border-radius:8px;background:var(--card)}
svg{display:block;width:100%;height:auto}
.narrow{display:none;max-width:460px}
/* A shadow shows at the right edge for as long as there is more to scroll to. */
.scroll{margin:8px 0;max-height:88vh;overflow:auto;
  background:linear-gradient(to left,var(--card) 60%,transparent) right/48px no-repeat local,
    linear-gradient(to left,#8a9099aa,transparent) right/20px no-repeat,var(--card)}
table{min-width:100%;border-spacing:0;font-size:13px;font-variant-numeric:tabular-nums;overflow-wrap:normal}
th,td{padding:3px 7px;text-align:right;white-space:pre;vertical-align:baseline}
thead th{white-space:pre-wrap}
.long{min-width:11em;white-space:pre-wrap;overflow-wrap:anywhere}
small{color:var(--faint);font-size:11.5px}
.dense small{display:block}
thead tr:last-child th{border-bottom:1px solid var(--rule)}
thead tr:not(:last-child) th{padding-bottom:0}
tbody tr:nth-child(even),tbody tr:nth-child(even)>td:first-child{background:var(--stripe)}
/* A table's header and its rows' labels stay in view while it scrolls. */
thead{position:sticky;top:0;z-index:2;background:var(--card)}
tr>:first-child:not(.group),.group span{position:sticky;left:0;background:var(--card)}
.group span{display:inline-block;left:7px;max-width:min(80vw,${WIDE - 20}px);white-space:normal;background:none}
.terms{padding:0;color:var(--faint);font-size:13.5px;list-style:none}
.terms li{margin:1px 0}
dfn{color:var(--ink);font-style:normal;font-weight:600}
.cue,.strip-label{color:var(--faint);font-size:12px}
.cue{display:none;position:sticky;left:0;padding:0 7px;text-align:right}
.cue-wide{display:block}
@media (max-width:${PHONE}px){.cue-narrow{display:block}}
/* A scroll timeline is active only while there is something to scroll. */
@supports (animation-timeline:scroll()){
  .cue{display:block;height:0;overflow:clip;animation:cue linear both;animation-timeline:scroll(nearest inline)}
  @keyframes cue{from,to{height:20px}}
}
.strip-label{margin:6px 8px 0}
.text{text-align:left}
.group{padding-top:10px}
pre{padding:12px;white-space:pre-wrap}
code{font:13px/1.6 ui-monospace,Menlo,Consolas,monospace}
.command span{display:inline-block}
dd{margin:0 0 6px;color:var(--faint)}
.replay{padding:12px}
.key{font-size:13px}
figcaption span{white-space:nowrap}
.panels{display:grid;grid-template-columns:repeat(auto-fit,minmax(130px,1fr));gap:12px}
.panels.flat{grid-template-columns:1fr}
.panels canvas{max-height:420px;margin:4px 0;object-fit:contain}
.panels header{display:flex;align-items:center;min-height:32px;font-weight:600}
.panels output{display:block;min-height:3em}
.replay canvas{display:block;width:100%}
.replay input{display:block;width:100%;margin:8px 0 0}
.replay button,.replay select{max-width:100%;padding:4px 8px;font:inherit}
.replay button{flex:none;width:76px}
.replay .strip{width:calc(100% - 16px);height:18px;margin:0 8px}
.replay .near{height:26px}
.controls{display:flex;align-items:center;gap:12px;margin-top:8px;font-variant-numeric:tabular-nums}
@media (max-width:${PHONE}px){
  body{padding-top:16px}.long{min-width:7em}h1{font-size:19px}.wide,.minor{display:none}small{display:block}.narrow{display:block}
  tr>:first-child:not(.group){min-width:7.5em;max-width:34vw;white-space:pre-wrap;overflow-wrap:anywhere}
.panels output{min-height:7.5em;font-size:12px}.panels.flat output{min-height:3em}
}
@media print{figure,.scroll{break-inside:avoid}h2,h3{break-after:avoid}
.scroll{max-height:none;overflow:visible;background:none}table{width:100%;font-size:9.5px}small{display:block;font-size:8.5px}
th,td,.long{min-width:0;padding:2px 3px;white-space:normal}td:first-child{white-space:pre-wrap;overflow-wrap:anywhere}
thead,tr>:first-child:not(.group){position:static}.controls,.replay input,.cue{display:none!important}}
`;
