// Starts the page. It is a file of its own because the content security policy allows no inline script.

try {
  const page = await import("./page.js");
  await page.default();
  document.querySelector(".starting")?.remove();
} catch (error) {
  const message = `Yuba could not start: ${String(error)}. It needs a browser with WebAssembly; try reloading.`;
  document.querySelector(".starting")?.replaceChildren(message);
}

export {};
