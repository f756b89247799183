// The page in Chromium. Every test also sees that it asks no other origin, and throws no error.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { launch } from "../scripts/browser.js";
import { SITE } from "../scripts/paths.js";
import { serve } from "../scripts/server.js";
import { ENDLESS_LOOP, moduleOf } from "./support.js";

const [server, browser] = await Promise.all([serve(SITE), launch()]);
after(() => Promise.all([browser.close(), server.close()]));

function visit(title: string, act: (page: Page) => Promise<void>, options: BrowserContextOptions = {}): void {
  test(title, async (t) => {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    t.after(() => context.close());
    const trouble: string[] = [];
    context.on("request", (request) => {
      const isOwnFile = new URL(request.url()).origin === server.origin && !request.url().includes("?");
      if (!isOwnFile || request.method() !== "GET") trouble.push(`${request.method()} ${request.url()}`);
    });
    context.on("weberror", (error) => trouble.push(error.error().message));
    context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && trouble.push(message.text()));

    const page = await context.newPage();
    server.requests.length = 0;
    await page.goto(server.origin);
    await verdicts(page);
    await act(page);
    assert.deepEqual(trouble, []);
  });
}

/** Each card's outcome and title, once the page has caught up. */
async function verdicts(page: Page): Promise<string[]> {
  await page.waitForSelector('#verdicts[aria-busy="false"]');
  const [outcomes, titles] = [page.locator(".card .badge"), await page.locator(".card h3").allTextContents()];
  return (await outcomes.allTextContents()).map((outcome, position) => `${outcome}: ${titles[position]}`);
}

/** Replaces a pane's text through the clipboard's event. */
async function paste(page: Page, pane: string, text: string): Promise<void> {
  await page.getByRole("tab", { name: pane }).click();
  const editor = page.getByRole("textbox", { name: pane });
  await editor.press("ControlOrMeta+a");
  await editor.evaluate((target, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

async function pick(page: Page, search: string): Promise<void> {
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("textbox", { name: "Search" }).fill(search);
  await page.getByRole("button", { name: search }).click();
}

const texts = (page: Page, selector: string) => page.locator(selector).allTextContents();
const configMap = (name: string) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${JSON.stringify(name)}}}`;
const OPENING = ["Denied: CronFederatedHPA shop/morning-rush", "Changed: ImagePullJob shop/warm-web"];

visit("it opens on a denial and a change, with only the modules that they need", async (page) => {
  assert.deepEqual(await verdicts(page), OPENING);
  assert.deepEqual(await texts(page, ".finding code"), ["spec.rules[0].schedule"]);
  assert.equal((await texts(page, ".cm-lintRange-error")).join(""), 'schedule: "30 25 * * 1-5"');
  assert.ok((await texts(page, ".diff ins")).includes("+   imagePullPolicy: IfNotPresent"));
  assert.deepEqual(server.requests.filter((url) => /modules|policies/.test(url)).sort(), [
    "/modules/karmada-cronfederatedhpa-validate.wasm",
    "/modules/kruise-imagepulljob-mutate.wasm",
    "/modules/kruise-imagepulljob-validate.wasm",
  ]);
});

visit("an edit by keyboard alone turns the denial into an admission", async (page) => {
  const finding = page.locator(".finding .line:focus");
  for (let tabs = 0; !(await finding.count()); tabs++) {
    assert.ok(tabs < 12, "Tab does not reach the finding");
    await page.keyboard.press("Tab");
  }
  for (const key of ["Enter", "End", ...Array(9).fill("ArrowLeft"), "Backspace", "Backspace", "7"]) {
    await page.keyboard.press(key);
  }
  assert.equal((await verdicts(page))[0], "Admitted: CronFederatedHPA shop/morning-rush");
  assert.deepEqual(await texts(page, ".cm-lintRange"), []);

  await page.getByRole("tab", { name: "Manifests" }).press("ArrowLeft");
  assert.equal(await page.locator('[aria-selected="true"]:focus').textContent(), "Settings");
});

visit("a context-aware example hangs on its context", async (page) => {
  await pick(page, "a child that is promised more than its parent");
  assert.deepEqual(await verdicts(page), ["Denied: ElasticQuota shop/shop"]);
  await page.getByRole("tab", { name: "Cluster context" }).click();
  await page.locator("#context-pane .cm-line", { hasText: "min:" }).click();
  for (const key of ["End", "ArrowLeft", "ArrowLeft", "0"]) await page.keyboard.press(key);
  assert.deepEqual(await verdicts(page), ["Admitted: ElasticQuota shop/shop"]);
});

visit("settings count, and the inserted defaults change no verdict", async (page) => {
  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByRole("button", { name: "Insert the defaults" }).click();
  await page.getByText("allowNoExecuteTaintPolicy").waitFor();
  assert.deepEqual(await verdicts(page), OPENING);

  await paste(page, "Settings", "kruise-imagepulljob-validate: {featureGates: {ImagePullJobGate: false}}");
  assert.equal((await verdicts(page))[1], "Denied: ImagePullJob shop/warm-web");
  await paste(page, "Settings", "kruise-imagepulljob-validate: {gates: {}}");
  assert.deepEqual(await verdicts(page), ["Error: A problem in the settings"]);
});

visit("a share link brings back every pane", async (page) => {
  await pick(page, "eviction, once it is allowed");
  await paste(page, "Cluster context", configMap("größe-😀"));
  const shown = await verdicts(page);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByText("Link copied").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.ok(link.startsWith(`${server.origin}/#`));

  const other = await page.context().newPage();
  await other.goto(link);
  assert.deepEqual(await verdicts(other), shown);
  assert.deepEqual(await texts(other, ".cm-line, #only-name"), await texts(page, ".cm-line, #only-name"));

  await paste(other, "Manifests", configMap("edited"));
  assert.equal(await other.evaluate(() => location.hash), "");
  await other.goto(link.slice(0, -20));
  await other.getByText("This link cannot be read").waitFor();
  assert.deepEqual(await verdicts(other), ["Admitted: ConfigMap default/edited"]);
});

visit("markup in a name stays text", async (page) => {
  const name = '<img src="x" onerror="throw 1"><b>bold</b>';
  await paste(page, "Manifests", configMap(name));
  assert.equal((await verdicts(page))[0]?.split(": ")[1], `ConfigMap default/${name}`);
  assert.equal(await page.locator("main :is(img[src], b)").count(), 0);
});

visit("broken YAML gets a message on its line, and the other documents their verdicts", async (page) => {
  await paste(page, "Manifests", `${configMap("a")}\n---\nkind: Pod\nmetadata: a: b\n`);
  assert.deepEqual(await verdicts(page), ["Error: A problem in the manifests", "Admitted: ConfigMap default/a"]);
  assert.deepEqual(await texts(page, ".cm-line:has(.cm-lintPoint, .cm-lintRange)"), ["metadata: a: b"]);
  await page.locator(".cm-lint-marker").hover();
  assert.match((await page.locator(".cm-tooltip").textContent()) ?? "", /invalid YAML/);
});

visit("an AdmissionReview's finding is marked where it is, after an emoji too", async (page) => {
  const object = {
    metadata: { name: "a", labels: { face: "😀😀", "resourcetemplate.karmada.io/deletion-protected": "Always" } },
  };
  const [kind, resource] = [
    { version: "v1", kind: "ConfigMap" },
    { version: "v1", resource: "configmaps" },
  ];
  const request = { uid: "1", operation: "DELETE", kind, resource, oldObject: object };
  await paste(
    page,
    "Manifests",
    JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request }),
  );
  assert.deepEqual(await verdicts(page), ["Denied: ConfigMap a DELETE"]);
  assert.equal(
    (await texts(page, ".cm-lintRange")).join(""),
    '"resourcetemplate.karmada.io/deletion-protected":"Always"',
  );
});

visit("a huge paste shows its denial among a hundred cards, and a larger one is refused", async (page) => {
  const maps = Array.from({ length: 30_000 }, (_, number) => configMap(`map-${number}`));
  const denied = "{apiVersion: apps.kruise.io/v1beta1, kind: ImagePullJob, metadata: {name: last}, spec: {}}";
  await paste(page, "Manifests", [...maps, denied].join("\n---\n"));
  const shown = await verdicts(page);
  assert.deepEqual([shown.length, shown.at(-1)], [100, "Denied: ImagePullJob default/last"]);
  assert.deepEqual(await texts(page, "#counts .badge"), ["1 denied", "30,000 admitted"]);

  await paste(page, "Manifests", `#${"x".repeat(998)}\n`.repeat(16_001));
  await verdicts(page);
  assert.match((await texts(page, ".card .message")).join(), /16 million characters at most/);
});

visit("a stuck check is ended, and the page goes on", async (page) => {
  await page.clock.install();
  await page.route("**/karmada-binding-mutate.wasm", (route) => route.fulfill({ body: moduleOf(ENDLESS_LOOP) }));
  const fetched = page.waitForEvent("requestfinished", (request) => request.url().endsWith("binding-mutate.wasm"));
  await pick(page, "a binding without an ID");
  await fetched;
  await page.clock.fastForward("00:31");
  assert.deepEqual(await verdicts(page), ["Error: The check did not finish"]);
  await paste(page, "Manifests", configMap("a"));
  assert.deepEqual(await verdicts(page), ["Admitted: ConfigMap default/a"]);
});

visit("a failed download is named, and tried again", async (page) => {
  await page.route("**/karmada-binding-mutate.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await pick(page, "a binding without an ID");
  await verdicts(page);
  assert.match((await texts(page, ".card .message")).join(), /^cannot download .*binding-mutate.wasm: status 503/);
  await page.getByRole("button", { name: "Run all policies" }).click();
  assert.match((await verdicts(page)).join(), /^Changed/);
});

visit(
  "on a phone nothing is wider than the screen",
  async (page) => {
    await paste(page, "Manifests", configMap("long".repeat(60)));
    await verdicts(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  },
  { viewport: { width: 320, height: 640 }, colorScheme: "dark" },
);

test("neither the page nor its worker can reach another origin", async (t) => {
  const [elsewhere, page] = await Promise.all([serve(SITE), browser.newPage()]);
  t.after(() => Promise.all([page.close(), elsewhere.close()]));
  await page.goto(server.origin);
  await verdicts(page);
  const reach = async (url: string) => (await Promise.allSettled([fetch(url, { mode: "no-cors" })]))[0].status;
  const [worker] = page.workers();
  assert.equal(await worker?.evaluate(reach, server.origin), "fulfilled");
  assert.equal(await worker?.evaluate(reach, elsewhere.origin), "rejected");
  assert.equal(await page.evaluate(reach, elsewhere.origin), "rejected");
  assert.deepEqual(elsewhere.requests, []);
});
