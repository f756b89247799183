// WebAssembly would turn an argument of the wrong type into another value, and not into an error.

import type { Environment, Source, Sources } from "./types.js";

export function toSources(name: string, given: Sources): Source[] {
  if (typeof given === "string") return [{ name, text: given }];
  const isSource = (it: Source) => typeof it?.name === "string" && typeof it.text === "string";
  if (Array.isArray(given) && given.every(isSource)) return given;
  throw new TypeError(`${name} must be a string, or an array of { name, text } with strings`);
}

export function toText(given: string | object | undefined): string {
  return typeof given === "string" ? given : JSON.stringify(given ?? null);
}

export function nowAndSeed({ now = new Date(), seed = randomSeed() }: Environment): [bigint, bigint] {
  if (!(now instanceof Date && now.getTime() >= 0)) {
    throw new RangeError("now must be a Date after 1970");
  }
  if (!((typeof seed === "bigint" || Number.isSafeInteger(seed)) && seed >= 0 && seed < 2n ** 64n)) {
    throw new RangeError("seed must be a whole number from 0 to 2⁶⁴ − 1");
  }
  return [BigInt(now.getTime()), BigInt(seed)];
}

function randomSeed(): bigint {
  return new DataView(crypto.getRandomValues(new Uint8Array(8)).buffer).getBigUint64(0);
}
