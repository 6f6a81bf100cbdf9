// What any installed `yuba` must do, far from the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { scratch } from "../scratch.js";

export const PROJECT = {
  "main.tf": 'resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }\nresource "random_pet" "name" {}\n',
};

/** No PATH, and an empty home. */
export const alone = (cwd) => ({ cwd, env: { HOME: scratch() }, encoding: "utf8", maxBuffer: 2 ** 28 });

export function plansWithPacks(yuba) {
  const folder = scratch(PROJECT);
  const run = (...words) => execFileSync(yuba, [...words, "-simulate"], alone(folder));
  assert.match(run("plan"), /instance_tenancy += "default".*2 to add/s);
  run("apply", "-auto-approve");
  assert.match(run("plan"), /No changes/);
}
