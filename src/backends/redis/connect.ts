import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import { attempt, messageOf, SolvepoolError } from "../../core/errors.ts";
import { within } from "../../core/promises.ts";
import { withoutPassword } from "./url.ts";

const CONNECT_TIMEOUT_MS = 3000;
const RECONNECT_MS = 500;
const PING_MS = 2000;
const SILENT_ROUNDS = 5;
const FAREWELL_MS = 2000;

/** For clearing up, which must not hang when Redis is gone. What is left behind expires or is dropped. */
export async function ifPossible(promise: Promise<unknown>): Promise<void> {
  await within(FAREWELL_MS, promise).catch(() => {});
}

/** A proxy may need the host's name in the TLS handshake, which ioredis leaves out. */
function tlsOf(url: string): Pick<RedisOptions, "tls"> {
  const { protocol, hostname } = new URL(url);
  return protocol === "rediss:" && !isIP(hostname.replace(/^\[|\]$/g, "")) ? { tls: { servername: hostname } } : {};
}

function isRedisUrl(url: string): boolean {
  // After a bare "/", "?" or "#" in a password, a part of that password would pass for the host.
  const isWellFormed = /^rediss?:\/\/[^/?#]*([/?#][^@]*)?$/.test(url) && URL.canParse(url);
  return isWellFormed && attempt(() => decodeURIComponent(url)) !== undefined;
}

/** Reconnects for ever, and holds commands back meanwhile. */
export function connect(url: string): Redis {
  const redis = new Redis(url, {
    ...tlsOf(url),
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
    disconnectTimeout: 100,
  });
  // Without a listener ioredis prints every failed attempt.
  redis.on("error", () => {});
  // Each message under way has a listener. BullMQ adds to this number, so 0 would not mean "any".
  return redis.setMaxListeners(1e6);
}

/** Says once when the connection is lost or has fallen silent, and once when it is back. */
export function reportOutages(redis: Redis, onNotice: (message: string) => void): void {
  let lost = false;
  redis.on("reconnecting", () => {
    if (!lost) onNotice("lost the connection to Redis; waiting for it to come back");
    lost = true;
  });
  const onAnswer = (): void => {
    if (lost) onNotice("Redis is back");
    lost = false;
  };
  redis.on("ready", onAnswer);
  let asked = 0;
  const asking = setInterval(() => {
    if (redis.status !== "ready") return;
    if (asked++ === 0) void redis.ping().then(answered, answered);
    if (asked < SILENT_ROUNDS || lost) return;
    lost = true;
    onNotice("Redis does not answer; waiting for it");
  }, PING_MS).unref();
  const answered = (): void => {
    asked = 0;
    if (redis.status === "ready") onAnswer();
  };
  redis.once("end", () => clearInterval(asking));
}

/** What BullMQ needs. */
const OLDEST_REDIS = 5;

const CAUSES: [RegExp, string][] = [
  [/NOAUTH/, "it needs a password; give one in the URL, as in redis://:PASSWORD@host"],
  [/WRONGPASS|invalid password/, "the password or the user's name is wrong"],
  [/NOPERM.*'info'/i, "this user may not run INFO, by which solvepool checks the server; add +info to its ACL"],
  [/unknown command.{0,3}info/i, "its INFO command is switched off, and solvepool checks the server by that"],
];

function explained(reason: string): string {
  const cause = CAUSES.find(([pattern]) => pattern.test(reason))?.[1];
  return cause ? `${cause} (Redis says: ${reason.split(/[.,]/)[0].slice(0, 80)})` : reason;
}

async function infoOf(url: string): Promise<string> {
  const probe = new Redis(url, {
    ...tlsOf(url),
    lazyConnect: true,
    enableReadyCheck: false,
    retryStrategy: () => null,
    maxRetriesPerRequest: 0,
    disconnectTimeout: 100,
  });
  let cause: unknown;
  probe.on("error", (error) => (cause ??= error));
  try {
    const info = await within(
      CONNECT_TIMEOUT_MS,
      probe.connect().then(() => probe.info()),
    );
    if (cause) throw cause;
    return info;
  } catch (error) {
    const reason = messageOf(cause ?? error) || String((cause as { code?: string }).code);
    throw new SolvepoolError(`cannot use Redis at ${withoutPassword(url)}: ${explained(reason)}`);
  } finally {
    probe.disconnect();
  }
}

/** Fails quickly on a server that cannot be reached, that may drop jobs, or that spreads keys over several. */
export async function requireUsable(url: string): Promise<void> {
  if (!isRedisUrl(url)) {
    // Not echoed: where the password is in a malformed URL, nobody can tell.
    throw new SolvepoolError(
      "the Redis URL must be redis://[user:password@]host[:port][/db], or rediss:// for TLS, with special characters percent-encoded as UTF-8, such as %C3%A9 for é",
    );
  }
  if (new URL(url).searchParams.has("keyPrefix")) {
    throw new SolvepoolError(
      "the Redis URL has a keyPrefix, which the queue cannot work with; remove it, and keep runs apart by a database, as in redis://host/2",
    );
  }
  const info = await infoOf(url);
  if (/^(cluster_enabled:1|redis_mode:(cluster|sentinel))/m.test(info)) {
    const mode = info.includes("redis_mode:sentinel") ? "sentinel" : "cluster";
    throw new SolvepoolError(
      `Redis at ${withoutPassword(url)} is in ${mode} mode, and solvepool needs a single server`,
    );
  }
  const version = /^redis_version:(\S+)/m.exec(info)?.[1] ?? "";
  if (Number.parseInt(version, 10) < OLDEST_REDIS)
    throw new SolvepoolError(
      `Redis at ${withoutPassword(url)} is version ${version}, and solvepool needs ${OLDEST_REDIS}.0 or newer`,
    );
  const policy = /maxmemory_policy:(\S+)/.exec(info)?.[1] ?? "noeviction";
  if (policy !== "noeviction") {
    throw new SolvepoolError(
      `Redis has the eviction policy ${policy}, which can drop jobs; set maxmemory-policy to noeviction`,
    );
  }
}
