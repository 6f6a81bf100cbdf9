// Times whole processes, and checks that Yuba and its peer did the same.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { scratch } from "../scratch.js";

const YUBA = resolve(process.env.YUBA);
const [OUTPUT, MEMORY] = ["output", "memory"].map((name) => join(scratch(), name));

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const text = () => readFileSync(OUTPUT, "utf8");

function run(cwd, ...words) {
  // The shell holds the clock, since Node takes milliseconds to start a process.
  const timed = 'TIMEFORMAT=%3R; memory=$1; exec >"$2"; shift 2; time "$GNU_TIME" -f%M -o "$memory" "$@" 2>&1';
  const env = { ...process.env, LC_ALL: "C" };
  const options = { cwd, env, stdio: ["ignore", "ignore", "pipe"], encoding: "utf8" };
  const { status, stderr } = spawnSync("bash", ["-c", timed, "bench", MEMORY, OUTPUT, ...words], options);
  if (status !== 0) throw new Error(`${words.join(" ")} ended with ${status}:\n${text().slice(-2000)}`);
  return { milliseconds: Number(stderr) * 1000, megabytes: Number(readFileSync(MEMORY, "utf8")) / 1000 };
}

/** One program in a folder of its own. */
class Side {
  constructor(program, files, runs) {
    Object.assign(this, { program, runs, folder: scratch(files) });
  }

  run(line) {
    return run(this.folder, ...this.program, ...line.split(" "));
  }

  time(line, prepare = () => {}) {
    const all = Array.from({ length: this.runs }, () => prepare() ?? this.run(line));
    const middle = (key) => median(all.map((one) => one[key]));
    return { milliseconds: middle("milliseconds"), megabytes: middle("megabytes") };
  }

  init() {
    run(this.folder, ...this.program, "init", `-plugin-dir=${process.env.PLUGINS}`);
    return this;
  }

  firstPlan() {
    return this.time("plan -no-color");
  }

  apply() {
    const forget = () => rmSync(join(this.folder, "terraform.tfstate"), { force: true });
    return this.time("apply -no-color -auto-approve", forget);
  }

  /** The exit code fails the run if anything would change. */
  emptyPlan() {
    return this.time("plan -no-color -detailed-exitcode");
  }

  changes() {
    this.run("plan -out=saved");
    this.run("show -json saved");
    const json = text()
      .split("\n")
      .find((line) => line.startsWith("{"));
    const entry = ({ address, change }) => [address, [change.actions, change.after, change.after_unknown]];
    return Object.fromEntries(JSON.parse(json).resource_changes.map(entry));
  }
}

export const yuba = (files, runs) => new Side([YUBA], files, runs);
export const peer = (name, files, runs) => new Side(["timeout", "600", name], files, runs);

export function checkSameChanges(ours, theirs, size) {
  const changes = ours.changes();
  assert.equal(Object.keys(changes).length, size);
  assert.deepEqual(changes, theirs.changes());
}

/** Terragrunt plans with mocks where Yuba has unknowns, so only the units, addresses and actions can agree. */
export function timeStacks(ours, theirs, size) {
  const own = ours.time("stack plan");
  const creates = (unit, part) => Array.from(part.matchAll(/# (\S+) will be created/g), ([, at]) => `${unit} ${at}`);
  const planned = text()
    .split("── Unit ")
    .flatMap((part) => creates(part.split(" ")[0], part));
  // The first run also initialises each unit.
  const line = "run --all --non-interactive --no-color --tf-path tofu plan";
  theirs.run(line);
  const peers = theirs.time(line);
  const lines = text().split("\n");
  assert.equal(planned.length, 20 * size);
  assert.deepEqual(planned.sort(), lines.flatMap((line) => creates(line.match(/\[(unit\d+)\]/)?.[1], line)).sort());
  return [own, peers];
}
