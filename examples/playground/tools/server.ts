// Serves a folder's files on loopback, as any static host would.

import { once } from "node:events";
import { readFile, readdir } from "node:fs/promises";
import { type Server, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** Port 0 is any free one. */
export async function serve(
  folder: string,
  port: number,
): Promise<{ server: Server; address: string }> {
  const files = new Map<string, Buffer>();
  for (const name of await readdir(folder)) {
    files.set(`/${name}`, await readFile(join(folder, name)));
  }
  const server = createServer((request, response) => {
    const [path = "/"] = (request.url ?? "/").split("?");
    const name = path === "/" ? "/index.html" : path;
    const body = files.get(name);
    if (body === undefined) {
      response.writeHead(404).end();
      return;
    }
    const type = TYPES[extname(name)] ?? "application/octet-stream";
    response.writeHead(200, { "Content-Type": type, "Content-Length": body.length }).end(body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}
