// The page's end of the service worker: when it is installed, and how a new version takes over.

const PATIENCE_MILLISECONDS = 5000;

/** Reloads into the waiting version. Answers false if another tab still needs the old one. */
function switchTo(waiting: ServiceWorker): Promise<boolean> {
  const { port1, port2 } = new MessageChannel();
  const reload = () => waiting.state === "activated" && location.reload();
  waiting.addEventListener("statechange", reload);
  waiting.postMessage("take over", [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data: isGranted }) => {
      if (!isGranted) waiting.removeEventListener("statechange", reload);
      resolve(isGranted);
    };
  });
}

function announce(registration: ServiceWorkerRegistration) {
  if (!registration.waiting || !registration.active || document.querySelector(".new-version")) return;
  const element = (tag: string, properties: Partial<HTMLElement>) =>
    Object.assign(document.createElement(tag), properties);
  const notice = element("aside", { className: "notice new-version", ariaLabel: "New version" });
  const text = element("p", { textContent: "A new version of Yuba is ready.", role: "status" });
  const reload = async () => {
    if (!registration.waiting) location.reload();
    else if (!(await switchTo(registration.waiting))) text.textContent = "Close Yuba's other tabs first.";
  };
  notice.append(
    text,
    element("button", { textContent: "Reload", onclick: reload }),
    element("button", { textContent: "Later", className: "quiet", onclick: () => notice.remove() }),
  );
  document.body.append(notice);
}

/**
 * Before anything is typed, a version that an earlier visit downloaded takes over unasked, and the page reloads.
 * Call it once the page's files have loaded: a request to the old version can put off the change for minutes.
 * It returns if that happens all the same, or if there is nothing to take.
 */
export async function takeWaitingVersion(): Promise<void> {
  try {
    const waiting = navigator.serviceWorker.controller && (await navigator.serviceWorker.getRegistration())?.waiting;
    if (!waiting) return;
    const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS));
    await Promise.race([switchTo(waiting).then((isGranted) => isGranted && patience), patience]);
  } catch {
    // This browser has no service workers.
  }
}

/** The scenario, and any course, was fetched before there was a service worker to keep it. */
function keepScenario() {
  for (const { name } of performance.getEntriesByType("resource")) {
    if (/\.case$|\/course\.json$/.test(name)) fetch(name).catch(() => {});
  }
}

export async function keepForOffline() {
  // A reader of someone else's page has not asked for a copy.
  if (window.top !== window) return;
  try {
    navigator.serviceWorker.addEventListener("controllerchange", keepScenario, { once: true });
    const registration = await navigator.serviceWorker.register("service_worker.js");
    const watch = () => registration.installing?.addEventListener("statechange", () => announce(registration));
    registration.addEventListener("updatefound", watch);
    watch();
    announce(registration);
  } catch {
    // Plain HTTP and some private windows have no service workers. The page still works online.
  }
}
