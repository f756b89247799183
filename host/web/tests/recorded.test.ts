// The answers that upstream's handlers gave, through `review`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import jsonPatch from "fast-json-patch";
import { JSONParse, JSONStringify } from "json-with-bigint";
import type { Settings } from "../js/types.js";
import { ROOT } from "../scripts/paths.js";
import { install } from "./support.js";

interface Case {
  name: string;
  policy: string;
  settings: Settings;
  cluster: object[];
  request: { uid: string; object: object };
  expect: { allowed: boolean; object?: object; mentions?: string[] };
}

const NOW = "2031-02-03T04:05:06Z";
const UUID = /[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}/g;
const MISRECORDED = ["0003", "0004", "0030", "0037", "0043", "0060"].map(
  (number) => `kruise-pod-launch-priority-mutate random/${number}`,
);

const { policies, review } = (await install()).tidegate;

for (const { name } of policies) {
  const lines = gunzipSync(readFileSync(join(ROOT, `tests/recorded/${name}.jsonl.gz`))).toString();
  const cases = lines
    .trimEnd()
    .split("\n")
    .map((line): Case => JSONParse(line));
  const isSound = (it: Case) => !MISRECORDED.includes(`${name} ${it.name}`);
  const sound = cases.filter(isSound);

  test(`${name} passes ${sound.length} recorded cases`, async () => {
    for (const it of sound) await pass(it).catch((cause) => assert.fail(new Error(it.name, { cause })));
  });
  for (const it of cases.filter((it) => !isSound(it))) {
    test(`${name} passes ${it.name}`, { skip: "misrecorded; see tests/recorded/README.md" }, () => pass(it));
  }
}

async function pass({ policy, settings, cluster, request, expect }: Case): Promise<void> {
  const [text, context] = [JSONStringify(request), JSONStringify({ kind: "List", items: cluster })];
  const { response } = await review(text, { policy, settings, context, now: new Date(NOW) });
  const message = response.status?.message ?? "";

  assert.notEqual(response.status?.code, 500, message);
  assert.deepEqual([response.uid, response.allowed], [request.uid, expect.allowed], message);
  for (const word of expect.mentions ?? []) {
    assert.ok(message.toLowerCase().includes(word.toLowerCase()), `${word} is not in: ${message}`);
  }
  if (!expect.object) return assert.equal(response.patch, undefined);

  const patch = JSONParse(Buffer.from(response.patch ?? "", "base64").toString());
  const changed = JSONStringify(jsonPatch.applyPatch(request.object, patch, true).newDocument);
  const fresh = changed.match(UUID)?.find((uuid) => !(text + context).includes(uuid));
  const masked = (fresh ? changed.replaceAll(fresh, "<uuid>") : changed).replaceAll(NOW, "<now>");
  assert.deepEqual(JSONParse(masked), expect.object);
}
