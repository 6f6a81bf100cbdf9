// Serves dist/, or the absolute folder in DIST, from a sub-path on loopback, and opens it in Chromium as a person would.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { chromium } from "playwright-core";

const DIST = process.env.DIST ?? "../../dist";
const BASE = "/some/sub-path/";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** A file of the build. */
export const built = (name) => new URL(`${DIST}/${name}`, import.meta.url);

export async function serve() {
  /** Files served beside the page, by name. */
  const extras = new Map();
  /** A test may take the server down, and read what it was asked for. */
  const network = { isDown: false, requests: [] };
  const server = createServer(async (request, response) => {
    if (network.isDown) return request.socket.destroy();
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    const name = pathname.slice(BASE.length) || "index.html";
    network.requests.push(name);
    const file = name.startsWith("scenarios/") ? new URL(`./${name}`, import.meta.url) : built(name);
    const body = pathname.startsWith(BASE) && (extras.get(name) ?? (await readFile(file).catch(() => undefined)));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(body || "");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}${BASE}`;
  return { url, extras, network, server };
}

export async function launch() {
  const { url, extras, network, server } = await serve();
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

  return {
    url,
    extras,
    network,
    /** A browser profile of its own, with nothing loaded yet. */
    async visitor(options = {}) {
      // Copying the whole page for offline use would only slow down the tests that are about something else.
      const defaults = { viewport: { width: 1440, height: 900 }, serviceWorkers: "block" };
      const context = await browser.newContext({ ...defaults, ...options });
      context.setDefaultTimeout(60_000);
      return new Playground(await context.newPage(), url);
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

export class Playground {
  /** Uncaught errors, breaches of the content security policy, deprecations, and requests that left the sub-path. */
  faults = [];

  constructor(page, url) {
    Object.assign(this, { page, url });
    [this.editor, this.graph, this.plan] = ["Editor", "Graph", "Plan"].map((name) =>
      page.getByRole("region", { name, exact: true, includeHidden: true }),
    );
    this.code = this.editor.locator(".cm-content");
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on(
      "console",
      (line) => /Content Security Policy|deprecated/.test(line.text()) && this.faults.push(line.text()),
    );
    page.on("request", (sent) => sent.url().startsWith(url) || this.faults.push(sent.url()));
  }

  async open(scenario, freshness = "current") {
    await this.page.goto(scenario ? `${this.url}?scenario=${encodeURIComponent(scenario)}` : this.url);
    if (freshness) await this.settled(freshness);
  }

  settled(freshness = "current") {
    return this.plan.and(this.page.locator(`[data-freshness=${freshness}]`)).waitFor({ state: "attached" });
  }

  /** Clicking one that is in the More menu opens the menu first. */
  button(name) {
    const button = this.page.getByRole("button", { name, exact: true });
    const entry = this.page.locator("#more").getByRole("button", { name, exact: true, includeHidden: true });
    const click = button.click.bind(button);
    button.click = async (options) => {
      await button.or(entry).first().waitFor({ state: "attached" });
      if ((await button.count()) === 0) await this.page.locator(".show-more").click();
      await click(options);
    };
    return button;
  }

  async text() {
    return (await this.code.locator(".cm-line").allTextContents()).join("\n");
  }

  async write(text) {
    await this.code.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
    // The editor may take in typed text only at its next frame. Until then, the old plan still counts as settled.
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  async edit(path, before, after) {
    await this.button(path).click();
    const text = await this.text();
    assert.ok(text.includes(before), `${path} lacks ${before}`);
    await this.write(text.replace(before, () => after));
  }

  async apply() {
    await this.button("Apply").click();
    await this.page.getByText("Applied:").waitFor();
    await this.settled();
  }

  /** Such as "aws_vpc.main in network: replace". */
  nodes(selector = ".node") {
    return this.graph.locator(selector).evaluateAll((nodes) => nodes.map((node) => node.ariaDescription));
  }

  /** The markup of the whole page but the editor, attributes and hidden parts included. */
  outsideEditor() {
    return this.page.evaluate(() => {
      const copy = document.documentElement.cloneNode(true);
      copy.querySelector("[aria-label=Editor]").remove();
      return copy.outerHTML;
    });
  }
}
