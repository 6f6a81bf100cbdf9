// Serves one build of the page from a cache, whole or not at all. Other files beside the page go to the network.

declare const self: ServiceWorkerGlobalScope;
/** stamp.ts fills in both. Each file's path has its digest. */
declare const BUILD_VERSION: string;
declare const BUILD_FILES: Record<string, string>;

const FILES = new Map(Object.entries(BUILD_FILES));
const SCOPE = self.registration.scope;
/** Copies of Yuba at other paths of this origin have caches of their own. */
const BUILDS = `yuba ${SCOPE} build `;
const BUILD = BUILDS + BUILD_VERSION;
const SCENARIOS = `yuba ${SCOPE} scenarios`;
const PATIENCE_MILLISECONDS = 3000;

/** Or the list of a course's scenarios. */
const isScenario = (path: string) => /\.case$|(^|\/)course\.json$/.test(path);

async function install() {
  if (FILES.size === 0) return self.skipWaiting();
  const request = ([path, digest]: [string, string]) => {
    // A half-published build fails its digests, and is tried again at the next visit. Hosts may adjust the rest.
    const integrity = path === "index.html" || isScenario(path) ? "" : digest;
    return new Request(path === "index.html" ? "./" : path, { integrity, cache: "no-cache" });
  };
  await (await caches.open(BUILD)).addAll([...FILES].map(request));
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(BUILDS) && name !== BUILD);
  await Promise.all(old.map((name) => caches.delete(name)));
  await self.clients.claim();
}

const built = (path: string) => caches.match(path === "index.html" ? "./" : path, { cacheName: BUILD });

/** A teacher may change a scenario at any time, so a copy serves only when the network does not. */
async function scenario(request: Request, path: string): Promise<Response> {
  const cache = await caches.open(SCENARIOS);
  const copy = (await cache.match(request)) ?? (await built(path));
  const fresh = fetch(request, { cache: "no-cache" }).then(async (response) => {
    if (response.ok) await cache.put(request, response.clone()).catch(() => {});
    return response;
  });
  if (!copy) return fresh;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, copy));
  return Promise.race([fresh.catch(() => copy), late]);
}

/** Only the tab that asks is about to reload. Any other would be left as an old page with a new planner. */
async function takeOver(answer: MessagePort | undefined) {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const isAlone =
    tabs.filter((tab) => [SCOPE, `${SCOPE}index.html`].includes(tab.url.replace(/[?#].*/, ""))).length < 2;
  answer?.postMessage(isAlone);
  if (isAlone) await self.skipWaiting();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => event.waitUntil(takeOver(event.ports[0])));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (FILES.size === 0 || request.method !== "GET" || !request.url.startsWith(SCOPE)) return;
  const path = request.url.slice(SCOPE.length).replace(/[?#].*/, "") || "index.html";
  if (isScenario(path)) {
    if (request.mode !== "navigate") event.respondWith(scenario(request, path).catch(() => fetch(request)));
  } else if (FILES.has(path)) {
    event.respondWith(built(path).then((response) => response ?? fetch(request)));
  }
});

export {};
