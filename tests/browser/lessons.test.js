// Lessons, the gallery, and a teacher's own course.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { afterEach } from "node:test";
import { built } from "./playground.js";
import { site, visit } from "./suite.js";

afterEach(() => {
  site.network.isDown = false;
  site.extras.clear();
});

const panel = (yuba) => yuba.page.getByRole("complementary", { name: /^(Lesson|About)$/ });
const tally = (yuba, text) => yuba.page.locator(".tally", { hasText: text }).waitFor();
const dialog = (yuba) => yuba.page.getByRole("dialog", { name: "Learn" });
const follow = (yuba, link) => Promise.all([yuba.page.waitForEvent("load"), link.click()]);
const append = async (yuba, text) => yuba.write(`${await yuba.text()}\n${text}\n`);

async function predict(yuba, picks) {
  for (const [address, action] of Object.entries(picks)) {
    assert.ok(await yuba.button("Show the plan").isDisabled());
    await panel(yuba).getByLabel(address, { exact: true }).selectOption(action);
  }
  await yuba.button("Show the plan").click();
}

const lesson = (title, word) => `# ${title}
Make it say ${word}.
-- main.tf --
resource "terraform_data" "a" { input = "start" }
-- $ goals --
goal "It says ${word}" {
  condition     = plan.changes["terraform_data.a"].after.input == "${word}"
  error_message = "It says \${plan.changes["terraform_data.a"].after.input}."
}
`;

const index = (lessons) =>
  JSON.stringify({ version: 1, title: "Monday's class", tracks: [{ title: "Morning", lessons }] });

function publishCourse() {
  site.extras.set("my class/course.json", index(["one.case", "two.case"]));
  site.extras.set("my class/one.case", lesson("First steps", "one"));
  site.extras.set("my class/two.case", lesson("Second steps", "two"));
  for (const [name, text] of [...site.extras]) site.extras.set(encodeURI(name), text);
}

visit("the first lesson is found under Learn and solved by typing, and progress survives a reload", async (yuba) => {
  await yuba.open();
  await yuba.button("Learn").click();
  await follow(yuba, dialog(yuba).getByRole("link", { name: "Create something" }));
  await tally(yuba, "0 of 2");
  await panel(yuba).getByText("The plan has no").waitFor();
  await yuba.button("Show hint 1 of 2").click();
  await append(yuba, 'resource "aws_s3_bucket" "uploads" { bucket = "shop-uploads" }');
  await tally(yuba, "1 of 2");

  await yuba.page.reload();
  await tally(yuba, "1 of 2");
  assert.equal(await panel(yuba).locator(".hints > *").count(), 1);
  await yuba.apply();
  await tally(yuba, "Solved");

  await follow(yuba, panel(yuba).getByRole("link", { name: "Next lesson" }));
  assert.match(yuba.page.url(), /02-update/);
  await yuba.button("Learn").click();
  await dialog(yuba).getByRole("link", { name: "Done Create something" }).waitFor();
  assert.equal(await dialog(yuba).getByRole("img", { name: "Done" }).count(), 1);
  assert.equal(await dialog(yuba).getByRole("img", { name: "Cannot be opened" }).count(), 0);
});

visit("the plan is hidden until it is predicted, and a route other than the solution's passes", async (yuba) => {
  await yuba.open("lessons/plans/03-replace.case");
  for (const _ of ["opened", "resumed"]) {
    await tally(yuba, "Predict first");
    await yuba.settled();
    assert.deepEqual(await yuba.nodes(), []);
    assert.doesNotMatch(await yuba.plan.innerText(), /replace|destroy|aws_/);
    assert.ok(await yuba.button("Apply").isDisabled());
    await append(yuba, "# a note");
    await yuba.page.reload();
  }
  await predict(yuba, { "aws_cloudwatch_log_group.api": "update", "aws_s3_bucket.uploads": "update" });
  assert.match(await panel(yuba).locator("[data-right=true]").innerText(), /aws_cloudwatch_log_group.api update/);
  assert.match(await panel(yuba).locator("[data-right=false]").innerText(), /uploads replace\s+You chose update/);
  await yuba.plan.getByText("forces replacement").first().waitFor();

  // The solution restores the name and tags the bucket. This ignores the name, and tags through the provider.
  const tagged = (await yuba.text()).replace(
    '"eu-west-1"',
    '"eu-west-1"\ndefault_tags {\ntags = { Name = "shop-customer-photos" }\n}',
  );
  await yuba.write(tagged.replace(/bucket = .*/, "$&\nlifecycle { ignore_changes = [bucket] }"));
  await tally(yuba, "Solved");
});

visit("a rename is solved with moved; the solution loads and is undone; starting again asks again", async (yuba) => {
  await yuba.open("lessons/plans/07-moved.case");
  await predict(yuba, { "aws_s3_bucket.b": "destroy", "aws_s3_bucket.uploads": "create" });
  await panel(yuba).getByText("2 of 2 right").waitFor();
  await yuba.button("Lesson panel").click();
  await panel(yuba).getByText("2 of 2 right").waitFor({ state: "hidden" });
  await yuba.button("Lesson panel").click();
  await append(yuba, "# mine");
  await panel(yuba).locator("summary", { hasText: "Solution" }).click();
  await yuba.button("Load the solution").click();
  await tally(yuba, "Solved");
  assert.match(await yuba.text(), /moved \{/);
  await yuba.button("Undo").click();
  await panel(yuba).getByText("The plan would destroy the bucket").waitFor();
  assert.match(await yuba.text(), /# mine/);

  await append(yuba, "moved {\nfrom = aws_s3_bucket.b\nto = aws_s3_bucket.uploads\n}");
  await tally(yuba, "Solved");
  await yuba.button("Start again").click();
  await yuba.page.getByText("Reset to the start").waitFor();
  await tally(yuba, "Predict first");
  assert.doesNotMatch(await yuba.text(), /moved/);
});

visit(
  "on a small laptop the prediction's button is in sight, and a failed apply is told until the next edit",
  async (yuba) => {
    await yuba.open("lessons/plans/08-count-and-for-each.case");
    const bottom = ({ y, height }) => y + height;
    const button = await yuba.button("Show the plan").boundingBox();
    assert.ok(bottom(button) <= bottom(await panel(yuba).locator(".reading").boundingBox()));

    await yuba.open("lessons/plans/11-failed-apply.case");
    await predict(yuba, {
      "aws_cloudwatch_log_group.api": "unchanged",
      "aws_iam_role.api": "create",
      "aws_iam_role_policy.write_logs": "create",
    });
    await yuba.button("Apply").click();
    await yuba.page.getByText("stopped early").waitFor();
    await append(yuba, "oops");
    await yuba.page.getByText("stopped early").waitFor({ state: "detached" });
    await panel(yuba).getByText("There is no plan until the errors are fixed.").nth(3).waitFor();
  },
  { viewport: { width: 1366, height: 768 } },
);

visit("loading a solution plays its apply", async (yuba) => {
  await yuba.open("lessons/plans/01-create.case");
  await panel(yuba).locator("summary", { hasText: "Solution" }).click();
  await yuba.button("Load the solution").click();
  await tally(yuba, "Solved");
  await yuba.button("Cloud").click();
  await yuba.plan.getByText("aws_s3_bucket.uploads").first().waitFor();
});

visit(
  "a teacher's course opens with no rebuild, and then works offline, as ours do",
  async (yuba) => {
    publishCourse();
    await yuba.page.goto(`${yuba.url}?course=my class`);
    await dialog(yuba).getByText("Monday's class").waitFor();
    const isKept = () =>
      Promise.all(["course.json", "one.case", "two.case"].map((name) => caches.match(`my class/${name}`))).then((all) =>
        all.every(Boolean),
      );
    for (let tries = 0; !(await yuba.page.evaluate(isKept)); tries++) {
      assert.ok(tries < 600, "The course was never kept.");
      await yuba.page.waitForTimeout(100);
    }

    site.network.isDown = true;
    await follow(yuba, dialog(yuba).getByRole("link", { name: "First steps" }));
    await panel(yuba).getByText("It says start.").waitFor();
    await yuba.edit("main.tf", "start", "one");
    await tally(yuba, "Solved");
    await follow(yuba, panel(yuba).getByRole("link", { name: "Next lesson" }));
    await panel(yuba).getByText("Morning, 2 of 2").waitFor();
    await yuba.button("Learn").click();
    await dialog(yuba).getByText("1 of 2 done").waitFor();
    await yuba.button("Lessons").click();
    await follow(yuba, dialog(yuba).getByRole("link", { name: "Create something" }));
    await panel(yuba).getByText("The plan has no").waitFor();
  },
  { serviceWorkers: "allow" },
);

visit("a missing or malformed course says what is wrong", async (yuba) => {
  await yuba.page.goto(`${yuba.url}?course=class`);
  await dialog(yuba).getByText("class/course.json could not be fetched: the server answered 404").waitFor();
  site.extras.set("class/bad.case", "# Bad\n-- main.tf --\n-- $ dance --\n");
  for (const [text, message] of [
    ['{"version": 1,\n"title" "x"}', "Malformed course at line 2"],
    ['{"version": 2}', "version 2"],
    [index([]), "lists no lessons"],
    [index(["bad.case", "lost.case"]), "at line 3"],
  ]) {
    site.extras.set("class/course.json", text);
    await yuba.button("Try again").click();
    await dialog(yuba).getByText(message).waitFor();
  }
  await dialog(yuba).getByText("class/lost.case could not be fetched").waitFor();
  await yuba.page.goto(`${yuba.url}?course=//127.0.0.1:1/class`);
  await dialog(yuba).getByText("is not on this site").waitFor();
});

visit("a lesson's markup stays text, and only an https address becomes a link", async (yuba) => {
  const markup = "<img src=x id=planted>";
  const prose = `${markup} [a](javascript:alert(1))\n\n- \`${markup}\` see https://example.com/a?b=1.\n- two`;
  const text = lesson(markup, markup)
    .replace(/Make it.*/, prose)
    .replace('"start"', `"${markup}!"`);
  site.extras.set("class/course.json", index(["x.case"]).replace("Morning", markup));
  site.extras.set(
    "class/x.case",
    `${text}-- $ hint --\n${markup}\n-- $ solution --\n${markup}\n-- main.tf --\n# ${markup}\n`,
  );
  await yuba.page.goto(`${yuba.url}?course=class&scenario=class/x.case`);
  await panel(yuba).getByText(`It says ${markup}!.`).waitFor();
  await yuba.button("Show hint 1 of 1").click();
  await panel(yuba).locator(".hints").getByText(markup).waitFor();
  assert.equal(await panel(yuba).locator(".text li").count(), 2);
  const links = await panel(yuba)
    .locator(".reading a")
    .evaluateAll((all) => all.map((link) => link.href));
  assert.deepEqual(links, ["https://example.com/a?b=1"]);
  await yuba.button("Learn").click();
  await dialog(yuba).getByRole("link", { name: markup }).waitFor();
  assert.equal(await yuba.page.locator("#planted").count(), 0);
});

visit("every illustration opens on a labelled comparison, beside its citations", async (yuba) => {
  const { tracks } = JSON.parse(await readFile(built("gallery/course.json"), "utf8"));
  const names = tracks.flatMap((track) => track.lessons);
  assert.ok(names.length >= 6);
  const pinned = yuba.plan
    .getByRole("group", { name: "Pinned", exact: true })
    .getByRole("heading", { name: /. Pinned$/ });
  for (const name of names) {
    await yuba.open(`gallery/${name}`, null);
    await pinned.waitFor();
    assert.ok((await panel(yuba).locator(".text a[href^='https://']").count()) > 0, name);
    assert.equal(await yuba.page.locator(".notice.error").count(), 0, name);
  }
  await append(yuba, "# edited");
  await yuba.page.reload();
  await pinned.waitFor();
});
