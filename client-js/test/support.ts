// Shared by the tests, which pytest runs against its server: see tests/client_js.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, type Scope } from "reverie-client";

export const url = process.env.TEST_URL ?? assert.fail("TEST_URL must name the tests' server");
export const client = new Client({ url });
export const newScope = () => [randomUUID()];
export const textsOf = (memories: readonly { text: string }[]) => memories.map(({ text }) => text);

export async function stored(scope: Scope) {
  return (await client.memories({ scope, order: "OLDEST_FIRST", first: 100 })).nodes;
}

export async function eventually(read: () => unknown, expected: unknown = true): Promise<void> {
  for (const deadline = Date.now() + 60_000; ; await sleep(20)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A way to the server that a test can break. */
export async function startRelay(t: TestContext) {
  const sockets = new Set<Socket>();
  const listener = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    relay.connections++;
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on("error", () => {});
      socket.on("close", () => {
        sockets.delete(socket);
        near.destroy();
        far.destroy();
      });
    }
    near.pipe(far);
    far.on("data", (chunk) => {
      near.write(chunk.subarray(0, relay.bytesLeft));
      relay.bytesLeft = Math.max(0, relay.bytesLeft - chunk.length);
    });
  });
  const listen = (port: number) => once(listener.listen(port, "127.0.0.1"), "listening");
  await listen(0);
  const { port } = listener.address() as AddressInfo;
  const relay = {
    url: `http://127.0.0.1:${port}`,
    connections: 0,
    /** How much more of the server's answers gets through. */
    bytesLeft: Infinity,
    isIdle: () => !sockets.size,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    /** The open connections stay open, and carry nothing more. */
    silence() {
      for (const socket of sockets) socket.pause();
    },
    stop() {
      listener.close();
      relay.cut();
    },
    start() {
      relay.bytesLeft = Infinity;
      return listen(port);
    },
  };
  t.after(relay.stop);
  return relay;
}
