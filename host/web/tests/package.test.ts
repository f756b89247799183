import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { CheckOptions } from "../js/types.js";
import type { Entry } from "../playground/session.js";
import { launch } from "../scripts/browser.js";
import { SITE, WEB } from "../scripts/paths.js";
import { serve } from "../scripts/server.js";
import { ANSWER_OUT_OF_BOUNDS, install, moduleOf, TRAP } from "./support.js";

const JOB =
  "{apiVersion: apps.kruise.io/v1beta1, kind: ImagePullJob, metadata: {name: a}, spec: {image: b, completionPolicy: {}}}";
const POD = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "a" },
  spec: { containers: [{ name: "a", image: "b" }] },
};
const REQUEST = {
  uid: "1",
  operation: "CREATE",
  namespace: "shop",
  kind: { group: "", version: "v1", kind: "Pod" },
  resource: { group: "", version: "v1", resource: "pods" },
  object: POD,
};

const { folder, tidegate } = await install();
const { check, checkJson, review, policies } = tidegate;

test("every policy has examples, and each has the outcome that it promises", async () => {
  const entries: Entry[] = JSON.parse(readFileSync(join(SITE, "policies.json"), "utf8"));
  const names = (list: readonly { name: string }[]) => list.map(({ name }) => name);
  assert.deepEqual(names(entries.filter(({ examples }) => examples.length)), names(policies));
  for (const { title, outcome, session } of entries.flatMap(({ examples }) => examples)) {
    const { results, errors } = await check(session.manifests, { ...session, policies: [session.only] });
    const outcomes = results.map(({ verdict, changes }) =>
      verdict === "admitted" && changes.length ? "changed" : verdict,
    );
    assert.deepEqual({ title, outcomes, errors }, { title, outcomes: [outcome], errors: [] });
  }
});

test("a 64-bit integer stays exact", async () => {
  const context = `
    apiVersion: config.koordinator.sh/v1alpha1
    kind: ClusterColocationProfile
    metadata: {name: patient}
    spec: {patch: {spec: {activeDeadlineSeconds: 9223372036854775807}}}`;
  const { results } = await check(JSON.stringify(POD), { context });
  assert.deepEqual(results[0]?.patch, [{ op: "add", path: "/spec/activeDeadlineSeconds", value: 2n ** 63n - 1n }]);
  assert.match(await checkJson(JSON.stringify(POD), { context }), /"value":9223372036854775807\b/);
  const { response } = await review(REQUEST, { policy: "koordinator-pod-mutate", context });
  assert.match(atob(response.patch ?? ""), /:9223372036854775807\b/);
});

test("a broken document is an error beside the other results", async () => {
  const { results, errors } = await check([{ name: "jobs.yaml", text: `\ufeff${JOB}\r\n---\r\nkind: a: b` }], {
    namespace: "shop",
  });
  assert.deepEqual(
    results.map(({ namespace, verdict }) => [namespace, verdict]),
    [["shop", "admitted"]],
  );
  assert.deepEqual(
    errors.map(({ file, line }) => [file, line]),
    [["jobs.yaml", 3]],
  );
});

test("an unknown field denies only a strict check", async () => {
  const misspelt = JOB.replace("image: b", "image: b, paralelism: 2");
  assert.equal((await check(misspelt)).results[0]?.verdict, "admitted");
  assert.equal((await check(misspelt, { strict: true })).results[0]?.verdict, "denied");
});

test("each refusal names its cause", async () => {
  const refusals: [unknown, RegExp][] = [
    [{ policies: ["karmada-work-mutat"] }, /InputError: policies: .*did you mean karmada-work-mutate/],
    [{ policies: "karmada-work-mutate" }, /TypeError: policies must be an array/],
    [{ settings: { "karmada-work-mutat": {} } }, /InputError: settings: .*did you mean karmada-work-mutate/],
    [{ settings: { "karmada-work-mutate": { stampOwner: true } } }, /policy karmada-work-mutate: .*stampOwnership/],
    [{ settings: "a:\n b: c: d" }, /InputError: settings:2:/],
    [{ settings: "[]" }, /must map policies' names/],
    [{ namespace: "Shop" }, /InputError: namespace: it must be/],
    [{ context: [POD] }, /TypeError: context must be a string/],
    [{ seed: -1 }, /RangeError: seed/],
    [{ now: new Date("soon") }, /RangeError: now/],
  ];
  for (const [options, cause] of refusals) await assert.rejects(check(JOB, options as CheckOptions), cause);

  const policy = "koordinator-pod-validate";
  await assert.rejects(review(POD, { policy }), /request: this is neither an AdmissionReview nor its request/);
  await assert.rejects(review(REQUEST, { policy: "constructor" }), /there is no policy "constructor"/);
  await assert.rejects(review(REQUEST, { policy, context: "a: b" }), /context:1:1: this is no Kubernetes manifest/);
});

test("review takes an object, JSON or YAML", async () => {
  const json = JSON.stringify(REQUEST);
  for (const request of [REQUEST, `\ufeff${json}`, `kind: AdmissionReview\nrequest: ${json}`]) {
    assert.deepEqual(await review(request, { policy: "kruise-pod-launch-priority-mutate" }), {
      apiVersion: "admission.k8s.io/v1",
      kind: "AdmissionReview",
      response: { uid: "1", allowed: true },
    });
  }
});

test("review without a context does not take the cluster to be empty", async () => {
  const policy = "koordinator-pod-mutate";
  const { allowed, status } = (await review(REQUEST, { policy })).response;
  assert.deepEqual([allowed, status?.code], [false, 500]);
  assert.match(status?.message ?? "", /give one as `context`/);
  assert.equal((await review(REQUEST, { policy, context: "" })).response.allowed, true);
});

test("a module is read when first needed, and one that breaks gives no verdict", async () => {
  const { folder, tidegate } = await install();
  const file = (name: string) => join(folder, `node_modules/tidegate/dist/modules/${name}.wasm`);

  renameSync(file("kruise-imagepulljob-mutate"), file("away"));
  assert.equal((await tidegate.check("{apiVersion: v1, kind: Secret, metadata: {name: a}}")).summary.admitted, 1);
  await assert.rejects(tidegate.check(JOB), /kruise-imagepulljob-mutate\.wasm/);
  renameSync(file("away"), file("kruise-imagepulljob-mutate"));

  writeFileSync(file("kruise-imagepulljob-validate"), moduleOf(TRAP));
  const [result] = (await tidegate.check(JOB)).results;
  assert.deepEqual([result?.verdict, result?.findings[0]?.message], ["undecided", "the policy trapped: unreachable"]);

  writeFileSync(file("karmada-work-mutate"), moduleOf(ANSWER_OUT_OF_BOUNDS));
  const { status } = (await tidegate.review(REQUEST, { policy: "karmada-work-mutate" })).response;
  assert.deepEqual(status, { code: 500, message: "the policy passed a pointer that is out of bounds" });
});

test("its types hold in a strict project", () => {
  writeFileSync(
    join(folder, "user.ts"),
    `import { check, type Finding } from "tidegate";
    export const findings: Finding[] = (await check("", { diff: true })).results.flatMap((it) => it.findings);
    // @ts-expect-error
    await check("", { diff: "yes" });`,
  );
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--lib", "es2022"];
  execFileSync(join(WEB, "node_modules/.bin/tsc"), [...flags, "user.ts"], { cwd: folder, stdio: "inherit" });
});

test("it runs in a browser without a bundler", async (t) => {
  writeFileSync(
    join(folder, "index.html"),
    `<script type="module">
      import { checkJson } from "./node_modules/tidegate/dist/browser.js";
      document.body.innerHTML = "<output></output>";
      document.body.firstChild.append(await checkJson("${JOB}"));
    </script>`,
  );
  const [server, browser] = await Promise.all([serve(folder), launch()]);
  t.after(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  await page.goto(server.origin);
  assert.equal(await page.locator("output:not(:empty)").textContent(), await checkJson(JOB));
});
