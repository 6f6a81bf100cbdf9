// `cargo install --git`, from a repository of the files as they are now. Being optimised, its command also meets the
// runaway inputs.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { LONG, RUNAWAYS } from "../limits/inputs.js";
import { scratch } from "../scratch.js";
import { alone, plansWithPacks } from "./trial.js";

function install() {
  const [repository, root] = [scratch(), scratch()];
  const git = (...words) => execFileSync("git", [`--git-dir=${repository}`, ...words]);
  git("init", "--quiet", "--bare");
  git("--work-tree=.", "add", "--all");
  git("--work-tree=.", "-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "--message=Test");
  const flags = ["--quiet", "--locked", "--root", root, "--target-dir", "target/installed"];
  // Lighter optimisation compiles in half the time, and only makes the limits harder to meet.
  flags.push("--config=profile.release.opt-level=1", '--config=profile.release.lto="off"');
  execFileSync("cargo", ["install", "--git", pathToFileURL(repository).href, "yuba", ...flags], { stdio: "inherit" });
  rmSync(repository, { recursive: true });
  return join(root, "bin/yuba");
}

const yuba = install();

/** With 2 GiB of address space. The seconds are of processor time, so that a busy machine changes nothing. */
const capped = (seconds, folder, line) =>
  spawnSync("/bin/sh", ["-c", `ulimit -t ${seconds}; ulimit -v 2097152; exec "$0" ${line}`, yuba], alone(folder));

test("the installed command plans with its packs", () => plansWithPacks(yuba));

test("it says that it has no page to serve", () => {
  assert.match(spawnSync(yuba, ["serve"], alone(scratch())).stderr, /page is not installed.*-page=DIR/s);
});

for (const [name, [error, files]] of Object.entries(RUNAWAYS)) {
  test(`refused within 5 s and 2 GiB, with its line: ${name}`, () => {
    for (const line of ["plan -simulate", "stack plan -simulate"]) {
      const { status, stderr } = capped(5, scratch(files), line);
      assert.equal(status, 1, `${line}: ${stderr}`);
      assert.match(stderr, new RegExp(`Error: .*${error}.*\\n *--> \\S+:\\d+`));
    }
  });
}

test("a file of too many small parts is refused", () => {
  const list = `[${"1,".repeat(15_000_000)}1]`;
  for (const files of [{ "main.tf": `locals { a = ${list} }` }, { "main.tf.json": `{"locals": {"a": ${list}}}` }]) {
    assert.match(capped(5, scratch(files), "validate").stderr, /File is too large\n *--> main.tf/);
  }
});

test("a huge file is refused unread", () => {
  const reading = 'output "o" { value = file("large.txt") }';
  for (const [name, error] of [
    ["large.tf", /large.tf has more than 32 MiB/],
    ["terraform.tfvars", /terraform.tfvars has more than 32 MiB/],
    ["large.txt", /exceeds a limit\n *--> main.tf:1/],
  ]) {
    const folder = scratch({ "main.tf": reading, "large.txt": "", [name]: "" });
    truncateSync(join(folder, name), 8 * 2 ** 30);
    assert.match(capped(5, folder, "plan -simulate").stderr, error);
  }
});

for (const [name, [plan, files]] of Object.entries(LONG)) {
  test(`a chain of 10,000 ${name} is planned, applied and destroyed`, () => {
    const folder = scratch(files);
    assert.match(capped(60, folder, "plan -simulate").stdout, plan);
    for (const line of ["apply -auto-approve", "plan -detailed-exitcode", "destroy -auto-approve"]) {
      const { status, stderr } = capped(60, folder, `${line} -simulate`);
      assert.equal(status, 0, `${line}: ${stderr}`);
    }
  });
}
