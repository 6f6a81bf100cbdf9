// Gives a test file one server and one browser, and each of its tests a fresh profile.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch } from "./playground.js";

export const site = await launch();
after(() => site.close());

export function visit(name, body, options) {
  test(name, async () => {
    const yuba = await site.visitor(options);
    try {
      await body(yuba);
      assert.deepEqual(yuba.faults, []);
    } finally {
      await yuba.page.context().close();
    }
  });
}
