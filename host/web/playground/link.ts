// A session as a URL's fragment, which browsers never send: JSON, deflated, in URL-safe Base64.

import { fromUint8Array, toUint8Array } from "js-base64";
import { EMPTY, MAX_SIZE, type Session } from "./session.js";

const PREFIX = "#s=";
/** Browsers do not open addresses that are much longer. */
const MAX_LENGTH = 1_000_000;

export async function toFragment(session: Session): Promise<string> {
  const deflated = new Blob([JSON.stringify(session)]).stream().pipeThrough(new CompressionStream("deflate"));
  const fragment = PREFIX + fromUint8Array(new Uint8Array(await new Response(deflated).arrayBuffer()), true);
  if (fragment.length > MAX_LENGTH) throw new Error("This is too much text for a link.");
  return fragment;
}

export function holdsSession(fragment: string): boolean {
  return fragment.startsWith(PREFIX);
}

export async function fromFragment(fragment: string): Promise<Session> {
  let bytes = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > 2 * MAX_SIZE) throw new Error("the link holds too much text");
      stream.enqueue(chunk);
    },
  });
  const deflated = new Blob([Uint8Array.from(toUint8Array(fragment.slice(PREFIX.length)))]).stream();
  const session = await new Response(
    deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded),
  ).json();
  if (Object.keys(EMPTY).some((key) => typeof session[key] !== "string")) throw new Error("the link holds no session");
  return session;
}
