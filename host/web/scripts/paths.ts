import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = join(WEB, "../..");
export const GENERATED = join(WEB, "generated");
export const PACKAGE = join(WEB, "dist");
export const SITE = join(ROOT, "target/web");
