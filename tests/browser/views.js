// Every view of the page, and how a person gets there. Each tour calls `look` with the name of what is on show.

import { readFile } from "node:fs/promises";
import { strToU8, zipSync } from "fflate";

export const REAL_PLAN = new URL("../../core/report/tests/report/foreign/secrets.json", import.meta.url);

/** Brings a pane to the front, where there is room for only one. */
async function show(yuba, pane) {
  const tab = yuba.page.getByRole("navigation", { name: "Panes" }).getByRole("button", { name: pane });
  if (await tab.isVisible()) await tab.click();
}

async function dialog(yuba, look, name) {
  await yuba.button(name).click();
  await yuba.page.getByRole("dialog").waitFor();
  await look(name);
  await yuba.page.keyboard.press("Escape");
}

export async function changeTheRange(yuba) {
  await yuba.open();
  await yuba.button("Change the range").click();
  await yuba.plan.getByText("forces replacement").first().waitFor({ state: "attached" });
  await yuba.settled();
}

export async function askWhy(yuba) {
  await show(yuba, "Plan");
  await yuba.plan.getByRole("button", { name: "# forces replacement" }).last().click();
  await yuba.page.getByText("root cause").waitFor();
}

export async function compareUpstreams(yuba) {
  await yuba.page.goto(`${yuba.url}?pin-upstream=stale`);
  await yuba.settled();
  await yuba.button("Change the range").click();
  await show(yuba, "Plan");
  await yuba.plan.getByRole("group", { name: "Pinned", exact: true }).getByText("2 to destroy").waitFor();
  await yuba.plan.locator(".gist", { hasText: /\d+ only in Current/ }).waitFor();
}

/** To the middle of the example's first apply. */
export async function stepBack(yuba) {
  await yuba.open();
  const timeline = yuba.page.getByRole("region", { name: "Timeline" });
  for (const key of ["Home", ...Array(2).fill("ArrowRight")]) {
    await timeline.getByRole("slider").press(key);
    await timeline.and(yuba.page.locator("[aria-busy=false]")).waitFor();
  }
}

/** Opens the Share dialog, and answers its link. */
export async function share(yuba) {
  await yuba.button("Share").click();
  return yuba.page.getByLabel("Link", { exact: true }).inputValue();
}

export const presenter = (yuba) => yuba.page.getByRole("region", { name: "Presentation" });

/** Presses a key, if any, and waits for the slide that says this. */
export async function slide(yuba, key, words) {
  if (key) await yuba.page.keyboard.press(key);
  await presenter(yuba).and(yuba.page.locator("[aria-busy=false]")).filter({ hasText: words }).waitFor();
}

export const TOURS = {
  async "presenting and recording"(yuba, look) {
    await yuba.open("examples/talk.case");
    await yuba.button("Record a scenario").click();
    await yuba.page.getByLabel("Caption of step 1").waitFor();
    await look("recording");
    await yuba.page.keyboard.press("Escape");
    await yuba.button("Present").click();
    await slide(yuba, null, /2 to add/);
    await look("first slide");
    await slide(yuba, "ArrowRight", /Done/);
    await slide(yuba, "ArrowRight", /1 line written/);
    await look("slide with an edit");
    await yuba.page.goto(`${yuba.url}?pin-upstream=stale&present`);
    await slide(yuba, null, /stack apply/);
    await slide(yuba, "End", /2 \/ 2/);
    await look("presented comparison");
  },

  async "the example"(yuba, look) {
    await changeTheRange(yuba);
    await show(yuba, "Graph");
    await look("graph");
    await yuba.button("More").click();
    await look("menu");
    await yuba.page.keyboard.press("Escape");
    for (const name of ["Learn", "Proposals 5/5", "Packs"]) await dialog(yuba, look, name);
    await show(yuba, "Plan");
    await look("changes");
    await yuba.apply();
    for (const name of ["State", "Cloud"]) {
      await yuba.button(name).click();
      await yuba.plan.getByRole("button", { name: "aws_vpc.main" }).first().click();
      await look(name);
    }
    await show(yuba, "Editor");
    await yuba.edit("network/main.tf", "= var.cidr", "= var.lost");
    await yuba.settled("stale");
    await look("errors");
  },

  async "timeline, comparison and why"(yuba, look) {
    await stepBack(yuba);
    await look("timeline");
    await compareUpstreams(yuba);
    await look("comparison");
    await yuba.button("Pin").click();
    await askWhy(yuba);
    await look("why");
  },

  async "lessons and the gallery"(yuba, look) {
    await yuba.open("lessons/plans/03-replace.case");
    await look("prediction");
    for (const pick of await yuba.page.locator(".picks select").all()) await pick.selectOption("update");
    await yuba.button("Show the plan").click();
    await yuba.button("Show hint 1 of 2").click();
    await yuba.page.locator("summary", { hasText: "Solution" }).click();
    await look("lesson");
    await yuba.button("Learn").click();
    await yuba.page.getByRole("link", { name: "Create something" }).waitFor();
    await look("course");
    await yuba.open("gallery/ignore-drift.case");
    await yuba.plan.locator(".gist").waitFor();
    await look("illustration");
    await yuba.page.goto(`${yuba.url}?course=missing`);
    await yuba.page.getByText("This course cannot be opened").waitFor();
    await look("missing course");
  },

  async "stores and locks"(yuba, look) {
    await yuba.open("scenarios/stores.case", "partial");
    await show(yuba, "Graph");
    await look("lanes with stores");
    await yuba.button("List").click();
    await look("stores in the list");
    await show(yuba, "Plan");
    await look("locked");
    await yuba.button("Force unlock").click();
    await yuba.button("Remove the lock").click();
    await yuba.page.getByText("The lock stays").waitFor();
    await look("force unlock");
  },

  async "a large graph"(yuba, look) {
    await yuba.open("scenarios/large.case");
    await show(yuba, "Graph");
    await look("folded graph");
    await yuba.button("List").click();
    await yuba.graph.locator("[data-item]", { hasText: "module.web" }).click();
    await yuba.button("Unfold 3 instances").click();
    await look("graph as a list");
    await yuba.open("scenarios/small.case");
    await show(yuba, "Editor");
    await yuba.write('resource "terraform_data" "many" { count = 120 }');
    await show(yuba, "Plan");
    await yuba.button("Next page").click();
    await look("long plan");
  },

  async "the editor's help"(yuba, look) {
    await yuba.open();
    await show(yuba, "Editor");
    await yuba.code.getByText("cidrsubnet").hover();
    await yuba.editor.locator(".help-card").waitFor();
    await look("hover");
    await yuba.code.click();
    await yuba.page.keyboard.press("ControlOrMeta+End");
    await yuba.page.keyboard.type('resource "aws_s');
    await yuba.editor.getByRole("option", { name: "aws_s" }).first().waitFor();
    await look("completion");
    await yuba.write('variable "cidr" {}');
    for (const name of ["Variables", "Console"]) await yuba.editor.locator("summary", { hasText: name }).click();
    await yuba.editor.getByLabel("Expression").fill("20 + 22");
    await yuba.page.keyboard.press("Enter");
    await yuba.editor.getByText("42", { exact: true }).waitFor();
    await look("variables and console");
  },

  async "replaced work"(yuba, look) {
    await changeTheRange(yuba);
    await yuba.button("Start empty").click();
    await yuba.button("More").click();
    await look("replaced work");
  },
  async "sharing and embedding"(yuba, look) {
    await changeTheRange(yuba);
    await yuba.button("Export for an RFC").click();
    await yuba.button("Copy for RFC").waitFor();
    await look("export");
    await yuba.page.keyboard.press("Escape");
    const { hash } = new URL(await share(yuba));
    await yuba.page.getByText("Embed in a page").click();
    await look("share");
    await yuba.page.goto(`${yuba.url}?embed=graph,plan${hash}`);
    await yuba.page.getByRole("link", { name: "Open in Yuba" }).waitFor();
    await look("embedded");
    await yuba.page.goto(yuba.url + hash.slice(0, 200));
    await yuba.page.getByRole("alert").waitFor();
    await look("cut-off link");
  },

  async "bringing your own"(yuba, look) {
    const choose = (name, buffer) =>
      yuba.page.getByLabel("Choose a zip or a plan").setInputFiles({ name, mimeType: "text/plain", buffer });
    await yuba.open();
    await dialog(yuba, look, "Download");
    await yuba.button("Open your own").click();
    await choose("plan.json", Buffer.from("{"));
    await yuba.page.getByText("It is cut off").waitFor();
    await look("refused file");
    await choose("shop.zip", Buffer.from(zipSync({ "main.tf": strToU8(""), "terraform.tfstate": strToU8("") })));
    await yuba.button("Open without").waitFor();
    await look("statefiles");
    await choose("plan.json", await readFile(REAL_PLAN));
    await yuba.button("Back to your project").waitFor();
    await look("real plan");
  },

  async "reviews and failures"(yuba, look) {
    await yuba.open("examples/policy.case", null);
    await yuba.plan.getByText("undecided").first().waitFor({ state: "attached" });
    await show(yuba, "Plan");
    await look("policy");
    await yuba.page.goto(`${yuba.url}?paused`);
    await yuba.plan.getByText("paused").waitFor({ state: "attached" });
    await look("paused");
    await yuba.open("missing.case", null);
    await yuba.page.getByRole("alert").waitFor();
    await look("unopened");
  },
};
