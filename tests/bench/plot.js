// Draws time against size. The library needs a document, so it runs in the browser.

export async function plot(site, points) {
  const { page } = await site.visitor();
  for (const path of ["d3/dist/d3.min.js", "@observablehq/plot/dist/plot.umd.min.js"]) {
    await page.addScriptTag({ path: `node_modules/${path}` });
  }
  return page.evaluate((points) => {
    const { Plot } = window;
    const line = { x: "size", y: "seconds", fx: "shape", stroke: "program" };
    const svg = Plot.plot({
      width: 840,
      height: 340,
      marginLeft: 56,
      marginRight: 30,
      marginTop: 44,
      marginBottom: 44,
      style: { fontSize: "13px", color: "#1d2521", background: "white" },
      fx: { label: null, padding: 0.2 },
      x: { type: "log", label: "Instances", ticks: [1e2, 1e3, 1e4, 1e5], tickFormat: "~s", grid: true },
      y: { type: "log", label: "First plan, in seconds", ticks: [0.01, 0.1, 1, 10, 100], tickFormat: "~f", grid: true },
      color: { domain: ["Yuba", "OpenTofu"], range: ["#1f6f5c", "#b3541e"] },
      marks: [
        Plot.line(points, { ...line, marker: true }),
        Plot.text(
          points.filter(({ size }) => size === 1000),
          { ...line, stroke: null, fill: "program", text: "program", textAnchor: "start", dx: 8, dy: 10 },
        ),
      ],
    });
    return `${new XMLSerializer().serializeToString(svg)}\n`;
  }, points);
}
