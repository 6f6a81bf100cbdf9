// Every view of the page, and how a person gets there. Each tour calls `look` with the name of what is on show.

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
  await yuba.plan.locator(".gist", { hasText: /\d+ added/ }).waitFor();
}

/** To the middle of the example's first apply. */
export async function stepBack(yuba) {
  await yuba.open();
  const timeline = yuba.page.getByRole("region", { name: "Timeline" });
  for (const key of ["Home", ...Array(5).fill("ArrowRight")]) {
    await timeline.getByRole("slider").press(key);
    await timeline.and(yuba.page.locator("[aria-busy=false]")).waitFor();
  }
}

export const TOURS = {
  async "the example"(yuba, look) {
    await changeTheRange(yuba);
    await show(yuba, "Graph");
    await look("graph");
    await yuba.button("More").click();
    await look("menu");
    await yuba.page.keyboard.press("Escape");
    for (const name of ["Examples", "Proposals 4/4", "Packs"]) await dialog(yuba, look, name);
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
