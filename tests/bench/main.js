// Prints the tables of docs/performance.md, and with --docs writes them there. Run it with `./dev bench`.

import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { launch } from "../browser/playground.js";
import { checkSameChanges, peer, timeStacks, yuba } from "./commands.js";
import { plot } from "./plot.js";
import { SHAPES } from "./shapes.js";
import { timeWorker } from "./worker.js";

const PLAIN = ["blocks", "modules", "pairs"];
const WORKS = { firstPlan: "first plan", apply: "apply", emptyPlan: "no changes" };
const [RUNS, PEER_RUNS] = [9, 3];
const UNITS = 50;

const rounded = (number) => Number(number.toPrecision(number < 10 ? 2 : 3)).toLocaleString("en");
const time = (milliseconds) =>
  milliseconds < 1000 ? `${rounded(milliseconds)} ms` : `${rounded(milliseconds / 1000)} s`;
const cost = ({ milliseconds, megabytes }) => `${time(milliseconds)}, ${rounded(megabytes)} MB`;
const times = (ratio, isMet) => (isMet ? `${rounded(ratio)}×` : `**${rounded(ratio)}×**`);

const report = [];
function say(line = "") {
  console.log(line);
  report.push(line);
}
const row = (...cells) => say(`| ${cells.join(" | ")} |`);
function table(title, ...headings) {
  for (const line of ["", `## ${title}`, ""]) say(line);
  row(...headings);
  say(`${"|---".repeat(headings.length)}|`);
}

const points = [];
const point = (program, shape, size, { milliseconds }) =>
  points.push({ program, shape, size, seconds: milliseconds / 1000 });
/** Yuba's costs, by `SHAPE SIZE WORK`. */
const own = {};

function besidePeers() {
  table("Beside OpenTofu and Terragrunt", "1,000 instances", "Yuba", "Peer", "Faster by", "Target");
  const compare = (name, ours, theirs, target) => {
    const ratio = theirs.milliseconds / ours.milliseconds;
    row(name, cost(ours), cost(theirs), times(ratio, ratio >= target), `${target}×`);
  };
  for (const shape of [...PLAIN, "provider"]) {
    const files = SHAPES[shape](1000);
    const [ours, theirs] = [yuba(files, RUNS).init(), peer("tofu", files, PEER_RUNS).init()];
    checkSameChanges(ours, theirs, 1000);
    for (const [work, name] of Object.entries(WORKS)) {
      const [a, b] = [ours[work](), theirs[work]()];
      own[`${shape} 1000 ${work}`] = a;
      if (work === "firstPlan" && shape !== "provider") point("OpenTofu", shape, 1000, b);
      compare(`\`${shape}\`, ${name}`, a, b, shape === "provider" ? 2 : work === "apply" ? 30 : 100);
    }
  }
  const files = SHAPES.stack(UNITS);
  const [a, b] = timeStacks(yuba(files, RUNS), peer("terragrunt", files, PEER_RUNS), UNITS);
  own[`stack ${UNITS} firstPlan`] = a;
  compare(`\`stack\` of ${UNITS} units, first plan`, a, b, 100);
}

function growth() {
  table("Ten times the size", "Work", "10,000", "Time, memory", "100,000", "Time, memory");
  for (const shape of PLAIN) {
    const sides = [10_000, 100_000].map((size) => [size, yuba(SHAPES[shape](size), size > 10_000 ? 1 : 3)]);
    for (const [work, name] of Object.entries(WORKS)) {
      const cells = sides.flatMap(([size, side]) => {
        const [now, before] = [side[work](), own[`${shape} ${size / 10} ${work}`]];
        own[`${shape} ${size} ${work}`] = now;
        const grew = ["milliseconds", "megabytes"].map((key) => now[key] / before[key]);
        return [
          now.megabytes > 2000 ? `**${cost(now)}**` : cost(now),
          grew.map((by) => times(by, by <= 13)).join(", "),
        ];
      });
      row(`\`${shape}\`, ${name}`, ...cells);
    }
    point("Yuba", shape, 100, yuba(SHAPES[shape](100), RUNS).firstPlan());
    for (const size of [1000, 10_000, 100_000]) point("Yuba", shape, size, own[`${shape} ${size} firstPlan`]);
    for (const size of [100, 3000])
      point("OpenTofu", shape, size, peer("tofu", SHAPES[shape](size), 1).init().firstPlan());
  }
}

async function inBrowser(site) {
  table("In the browser", "First plan", "Worker", "Command", "Slower by");
  const inputs = [...PLAIN.flatMap((shape) => [1000, 10_000].map((size) => [shape, size])), ["stack", UNITS]];
  for (const [shape, size] of inputs) {
    const instances = shape === "stack" ? 20 * size : size;
    const worker = await timeWorker(site, SHAPES[shape](size), instances, size > 1000 ? 3 : RUNS);
    const native = own[`${shape} ${size} firstPlan`].milliseconds;
    row(
      `\`${shape}\`, ${rounded(instances)}`,
      time(worker),
      time(native),
      times(worker / native, worker <= 3 * native),
    );
  }
}

say(`Measured on ${cpus().length} × ${cpus()[0]?.model}. A figure in bold misses its target.`);
besidePeers();
growth();
const site = await launch();
try {
  await inBrowser(site);
  if (process.argv.includes("--docs")) {
    writeFileSync(
      "docs/performance.svg",
      await plot(
        site,
        points.toSorted((a, b) => a.size - b.size),
      ),
    );
    const [before, , after] = readFileSync("docs/performance.md", "utf8").split("<!-- ./dev bench --docs -->");
    writeFileSync(
      "docs/performance.md",
      [before, `\n${report.join("\n")}\n\n`, after].join("<!-- ./dev bench --docs -->"),
    );
  }
} finally {
  await site.close();
}
