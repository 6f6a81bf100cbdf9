// A smoke test in Firefox, through WebDriver BiDi. Playwright drives only a patched Firefox of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { serve } from "./playground.js";

/** Firefox then reaches loopback and nothing else: it looks up no name, and its own services are off. */
const LOOPBACK_ONLY = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "dom.push.connection.enabled": false,
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.update.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
};

test("Firefox plans, applies, takes typing, and has it all again without a network", async (t) => {
  const { url, network, server } = await serve();
  t.after(() => server.close());
  const executablePath = process.env.FIREFOX;
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox: LOOPBACK_ONLY });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.setDefaultTimeout(120_000);
  await page.setViewport({ width: 1440, height: 900 });

  const press = (name) => page.locator(`::-p-xpath(//button[normalize-space()="${name}"])`).click();
  const shows = (text) =>
    page.waitForFunction(
      (text) => document.querySelector("[aria-label=Plan][data-freshness=current]")?.textContent.includes(text),
      { polling: 100 },
      text,
    );

  await page.goto(url);
  await shows("No changes");
  await press("Change the range");
  await shows("forces replacement");
  await press("Apply");
  await shows("No changes");

  await press("More");
  await press("Start empty");
  await page.locator(".cm-content").click();
  await page.keyboard.type('resource "random_pet" "typed" {}');
  await shows("random_pet.typed");

  await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated", { polling: 100 });
  network.isDown = true;
  await page.reload();
  await shows("random_pet.typed");
  assert.deepEqual(faults, []);
});
