import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Resolves once a child has printed the text, on either stream. */
export function printed(child: ChildProcess, text: string): Promise<void> {
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on("data", (data) => {
        output += data;
        if (output.includes(text)) resolve();
      });
    }
    child.on("close", () => reject(new Error(`ended before printing "${text}":\n${output}`)));
  });
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
  if (child.kill(signal)) await once(child, "exit");
}

/** A server on loopback that keeps nothing on disk. */
export async function startRedis(port: number, ...options: string[]): Promise<ChildProcess> {
  const settings = ["--bind", "127.0.0.1", "--port", `${port}`, "--save", "", "--dbfilename", `none-${port}.rdb`];
  const server = spawn("redis-server", [...settings, ...options], { cwd: tmpdir() });
  await printed(server, "Ready to accept connections");
  return server;
}
