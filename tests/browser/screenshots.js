// Takes the README's pictures. Run it with `./dev screenshots`.

import { launch } from "./playground.js";
import { askWhy, changeTheRange, compareUpstreams, stepBack } from "./views.js";

const WIDE = { viewport: { width: 1600, height: 900 } };
const PICTURES = {
  playground: [WIDE, changeTheRange],
  why: [WIDE, changeTheRange, askWhy],
  compare: [WIDE, compareUpstreams],
  timeline: [{ ...WIDE, colorScheme: "dark" }, stepBack],
  phone: [{ viewport: { width: 390, height: 760 }, deviceScaleFactor: 2 }, changeTheRange],
};

const site = await launch();
try {
  for (const [name, [options, ...steps]] of Object.entries(PICTURES)) {
    const yuba = await site.visitor({ reducedMotion: "reduce", ...options });
    for (const step of steps) await step(yuba);
    await yuba.page.screenshot({ path: `docs/${name}.png` });
    await yuba.page.context().close();
  }
} finally {
  await site.close();
}
