// Times the page in Chromium, and the command in YUBA beside it. Run it with `./dev bench-page`.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { launch } from "./playground.js";

const RUNS = Number(process.argv[2] ?? 9);
/** As in web/src/page/editing.rs. */
const PAUSE = 200;
/** Chromium keeps two cores busy with its own start for a second or two, which is no part of loading a page. */
const BROWSER_START = 2500;

const hundred = (run) => `resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "each" {
  count      = 99
  vpc_id     = aws_vpc.main.id
  cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  tags       = { Name = "run-${run}-\${count.index}" }
}
`;

/** Runs in the page. Notes when the typing pause last ended, and when the frame with the next plan was painted. */
function watch(pause) {
  const wait = window.setTimeout;
  window.setTimeout = (callback, delay, ...rest) => {
    if (delay === pause) window.pauseEnd = performance.now() + pause;
    return wait(callback, delay, ...rest);
  };
  new MutationObserver((changes) => {
    if (!changes.some(({ target }) => target.matches("[aria-label=Plan][data-freshness=current]"))) return;
    requestAnimationFrame(() => wait(() => console.log("drawn", performance.now(), window.pauseEnd)));
  }).observe(document, { subtree: true, attributeFilter: ["data-freshness"] });
}

async function visitor(site) {
  const yuba = await site.visitor({ serviceWorkers: "allow" });
  await yuba.page.addInitScript(watch, PAUSE);
  return yuba;
}

/** Listens rather than polls, since polling runs the driver's own script in the page while it is timed. */
async function drawnAfter(yuba, action) {
  const [line] = await Promise.all([
    yuba.page.waitForEvent("console", (line) => line.text().startsWith("drawn ")),
    action(),
  ]);
  const [drawn, pauseEnd] = line.text().split(" ").slice(1).map(Number);
  return { drawn, pauseEnd };
}

/** A new browser each time, so that nothing is cached or compiled. */
async function coldLoad() {
  const site = await launch();
  try {
    const yuba = await visitor(site);
    await setTimeout(BROWSER_START);
    return (await drawnAfter(yuba, () => yuba.open(undefined, null))).drawn;
  } finally {
    await site.close();
  }
}

async function redraws() {
  const site = await launch();
  try {
    site.extras.set("hundred.case", `-- main.tf --\n${hundred(0)}`);
    const yuba = await visitor(site);
    await yuba.open("hundred.case");
    if (!/100\s+to add/.test(await yuba.plan.innerText())) throw new Error("The plan is not of 100 instances.");
    await yuba.page.waitForFunction(() => navigator.serviceWorker.controller);
    const times = [];
    for (let run = 1; run <= RUNS; run++) {
      const { drawn, pauseEnd } = await drawnAfter(yuba, () => yuba.write(hundred(run)));
      times.push(drawn - pauseEnd);
    }
    return times;
  } finally {
    await site.close();
  }
}

function native() {
  const cwd = mkdtempSync(join(tmpdir(), "yuba-bench-"));
  try {
    return Array.from({ length: RUNS }, (_, run) => {
      writeFileSync(join(cwd, "main.tf"), hundred(run));
      const start = performance.now();
      execFileSync(resolve(process.env.YUBA), ["plan", "-simulate"], { cwd });
      return performance.now() - start;
    });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function report(name, times) {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  console.log(`${name.padEnd(56)} ${sorted[sorted.length >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`);
}

console.log(`Medians of ${RUNS} runs, on ${cpus().length} × ${cpus()[0]?.model}`);
const loads = [];
while (loads.length < RUNS) loads.push(await coldLoad());
report("First plan from a cold load (target: 1500 ms)", loads);
report("Redrawn plan at 100 instances (target: 100 ms)", await redraws());
report("yuba plan -simulate on the same 100, start to exit", native());
