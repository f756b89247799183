import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { WEB } from "../scripts/paths.js";

export interface Installed {
  /** A project outside the checkout that depends on the package. */
  folder: string;
  tidegate: typeof import("../js/index.js");
}

/** Installs the package as a user would, from the archive that `npm pack` makes. */
export async function install(): Promise<Installed> {
  const folder = mkdtempSync(join(tmpdir(), "tidegate-package-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const npm = (...given: string[]) => execFileSync("npm", ["--silent", ...given], { cwd: folder, encoding: "utf8" });
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  writeFileSync(join(folder, "index.js"), 'export * from "tidegate";');
  npm("install", "--offline", `./${npm("pack", WEB).trim()}`);
  return { folder, tidegate: await import(pathToFileURL(join(folder, "index.js")).href) };
}

export const TRAP = [0x00];
export const ENDLESS_LOOP = [0x03, 0x40, 0x0c, 0x00, 0x0b, 0x00];
/** `__guest_response(0, -1)` */
export const ANSWER_OUT_OF_BOUNDS = [0x41, 0x00, 0x41, 0x7f, 0x10, 0x00, 0x41, 0x01];

/** A waPC module whose `__guest_call` consists of some instructions. */
export function moduleOf(instructions: number[]): Buffer {
  const sized = (bytes: number[]) => [bytes.length, ...bytes];
  const name = (text: string) => sized([...Buffer.from(text)]);
  const sections = {
    1: [2, 0x60, 2, 0x7f, 0x7f, 0, 0x60, 2, 0x7f, 0x7f, 1, 0x7f],
    2: [1, ...name("wapc"), ...name("__guest_response"), 0, 0],
    3: [1, 1],
    5: [1, 0, 1],
    7: [2, ...name("memory"), 2, 0, ...name("__guest_call"), 0, 1],
    10: [1, ...sized([0, ...instructions, 0x0b])],
  };
  const body = Object.entries(sections).flatMap(([id, bytes]) => [Number(id), ...sized(bytes)]);
  return Buffer.from([...Buffer.from("\0asm\x01\0\0\0"), ...body]);
}
