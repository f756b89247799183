import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import sirv from "sirv";

export interface Server {
  origin: string;
  /** The URLs that were asked for, in their order. */
  requests: string[];
  close(): void;
}

/** Serves a folder on the loopback address. Port 0 takes a free one. */
export async function serve(folder: string, port = 0): Promise<Server> {
  const server = createServer(sirv(folder, { dev: true })).listen(port, "127.0.0.1");
  const requests: string[] = [];
  server.on("request", ({ url = "" }) => requests.push(url));
  await once(server, "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
