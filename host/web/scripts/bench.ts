// Measures the playground in Chromium: the download for its first verdict, and a recheck after a key.

import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { launch } from "./browser.js";
import { SITE } from "./paths.js";
import { serve } from "./server.js";

const RECHECKS = 100;
const SETTLED = '#verdicts[aria-busy="false"]';

const [server, browser] = await Promise.all([serve(SITE), launch()]);
try {
  const page = await browser.newPage();
  console.log(`Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0]?.model}`);
  await page.goto(server.origin);
  await page.waitForSelector(`${SETTLED} .card.denied`);
  await page.waitForLoadState("networkidle");

  const files = [...new Set(server.requests)].map((path) => (path === "/" ? "/index.html" : path));
  const sizes = files.map((file) => gzipSync(readFileSync(join(SITE, file))).length);
  console.table(Object.fromEntries(files.map((file, position) => [file, { "gzip bytes": sizes[position] }])));
  console.log(`First verdict: ${sizes.reduce((sum, size) => sum + size)} bytes with gzip`);

  for (const [title, manifest] of Object.entries({ "one Deployment": deployment(), "20 ImagePullJobs": jobs() })) {
    const times = (await rechecks(page, manifest)).sort((a, b) => a - b);
    const at = (share: number) => `${times[Math.ceil(share * times.length) - 1]?.toFixed(1)} ms`;
    const counts = (await page.locator("#counts .badge").allTextContents()).join(", ");
    const size = `${manifest.trimEnd().split("\n").length} lines`;
    console.log(`Recheck of ${title} (${size}; ${counts}): median ${at(0.5)}, p95 ${at(0.95)}, worst ${at(1)}`);
  }
} finally {
  await browser.close();
  server.close();
}

/** Each time runs from the message to the worker until the new verdicts are laid out. */
async function rechecks(page: Page, manifest: string): Promise<number[]> {
  await page.getByRole("textbox", { name: "Manifests" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(`${manifest}# `);
  await page.waitForSelector(SETTLED);

  const times = [];
  for (let round = 0; round < RECHECKS; round++) {
    const timing = await page.evaluateHandle(() => {
      const { postMessage } = Worker.prototype;
      const verdicts = document.getElementById("verdicts") as HTMLElement;
      let start = 0;
      Worker.prototype.postMessage = function (message) {
        start = performance.now();
        Object.assign(Worker.prototype, { postMessage });
        this.postMessage(message);
      };
      const time = new Promise<number>((resolve) => {
        new MutationObserver((_, observer) => {
          if (verdicts.ariaBusy !== "false") return;
          verdicts.getBoundingClientRect();
          resolve(performance.now() - start);
          observer.disconnect();
        }).observe(verdicts, { attributes: true });
      });
      return { time };
    });
    await page.keyboard.press("x");
    times.push(await timing.evaluate(({ time }) => time));
  }
  return times;
}

/** A workload whose pod meets every pod policy. */
function deployment(): string {
  const head = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata:
      labels: {app: shop, koordinator.sh/qosClass: BE}
      annotations: {apps.kruise.io/container-launch-priority: Ordered}
    spec:
      priorityClassName: koord-batch
      containers:
`;
  const container = (number: number) => `        - name: app-${number}
          image: registry.example.com/shop/app:${number}
          ports:
            - containerPort: ${8000 + number}
          env:
            - name: SHARD
              value: "${number}"
          livenessProbe:
            httpGet: {path: /healthz, port: ${8000 + number}}
          resources:
            limits: {kubernetes.io/batch-cpu: 500, kubernetes.io/batch-memory: 1Gi}
`;
  return head + Array.from({ length: 17 }, (_, number) => container(number)).join("");
}

function jobs(): string {
  const job = (number: number) => `---
apiVersion: apps.kruise.io/v1beta1
kind: ImagePullJob
metadata:
  name: warm-${number}
spec:
  image: registry.example.com/shop/app:${number}
  parallelism: 10
  completionPolicy:
    type: Always
`;
  return Array.from({ length: 20 }, (_, number) => job(number)).join("");
}
