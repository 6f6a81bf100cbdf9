// Takes the README's pictures. Run it with `./dev screenshots`.

import { launch } from "./playground.js";

const site = await launch();
try {
  const yuba = await site.visitor({ viewport: { width: 1600, height: 900 }, reducedMotion: "reduce" });
  await yuba.open();
  await yuba.button("Change the range").click();
  await yuba.settled();
  await yuba.page.screenshot({ path: "docs/playground.png" });
} finally {
  await site.close();
}
