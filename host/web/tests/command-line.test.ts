// The package and the binary must not be told apart.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { JSONParse } from "json-with-bigint";
import { ROOT, SITE } from "../scripts/paths.js";
import { install } from "./support.js";

const TIDEGATE = process.env.TIDEGATE ?? assert.fail("TIDEGATE must name the binary");
const SHARED = join(ROOT, "../shared");
const NOW = "2031-02-03T04:05:06Z";
const SEED = 2n ** 64n - 1n;

const { folder, tidegate } = await install();
const installed = join(folder, "node_modules/tidegate");

test("the package has the binary's version", () => {
  const { version } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  assert.equal(execFileSync(TIDEGATE, ["--version"], { encoding: "utf8" }), `tidegate ${version}\n`);
});

test("the package and the page carry the exported modules, byte for byte", () => {
  const exported = join(folder, "exported");
  execFileSync(TIDEGATE, ["export", exported]);
  const files = readdirSync(exported).sort();
  assert.deepEqual(
    tidegate.policies.map(({ name }) => `${name}.wasm`),
    files,
  );
  for (const copy of [join(installed, "dist/modules"), join(SITE, "modules")]) {
    assert.deepEqual(
      files.filter((file) => !readFileSync(join(copy, file)).equals(readFileSync(join(exported, file)))),
      [],
    );
  }
});

test("check gives the command line's JSON on the pitfalls", () => compare(join(ROOT, "tests/check/pitfalls"), []));

const skip = !existsSync(SHARED) && "needs ../shared";
test("check gives the command line's JSON on the samples", { skip }, () => compare(join(SHARED, "samples"), []));
test("check gives the command line's JSON on the samples with their CRDs", { skip }, () =>
  compare(join(SHARED, "samples"), manifestsIn(join(SHARED, "crds"))),
);

/** Checks each file of a folder alone, and then all together. */
async function compare(samples: string, context: string[]): Promise<void> {
  const all = manifestsIn(samples);
  assert.notDeepEqual(all, []);
  const sources = (files: string[]) => files.map((name) => ({ name, text: readFileSync(name, "utf8") }));
  const options = { context: sources(context), now: new Date(NOW), seed: SEED, diff: true };
  const flags = [
    "--output=json",
    "--diff",
    `--now=${NOW}`,
    `--seed=${SEED}`,
    ...context.map((it) => `--context=${it}`),
  ];
  for (const files of [...all.map((file) => [file]), all]) {
    const { stdout } = spawnSync(TIDEGATE, ["check", ...flags, ...files], { encoding: "utf8", maxBuffer: 1 << 28 });
    assert.deepEqual(await tidegate.check(sources(files), options), JSONParse(stdout));
  }
}

function manifestsIn(samples: string): string[] {
  const files = readdirSync(samples, { recursive: true, encoding: "utf8" }).filter((file) =>
    /\.(ya?ml|json)$/.test(file),
  );
  return files.sort().map((file) => join(samples, file));
}
