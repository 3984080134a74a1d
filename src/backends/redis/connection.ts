// Connections to Redis. A server is checked once at the start, which fails quickly. After that, a lost connection is
// waited for without limit, and only errors that waiting cannot mend are passed on.
import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import { attempt, errorMessage, SolvepoolError } from "../../core/errors.ts";
import { withTimeout } from "../../core/promises.ts";
import { formatSize } from "../../core/units.ts";
import { maskPassword } from "./url.ts";

const CONNECT_TIMEOUT_MS = 3000;
const RECONNECT_MS = 500;
const PING_MS = 2000;
/** Redis counts as silent when a ping has gone unanswered for this many ticks of `PING_MS`. */
const SILENT_ROUNDS = 5;
const CLEANUP_WAIT_MS = 2000;

/**
 * Waits briefly for a cleanup, which must not hang when Redis is gone. Whatever is left behind expires or is dropped.
 */
export async function bestEffort(promise: Promise<unknown>): Promise<void> {
  await withTimeout(CLEANUP_WAIT_MS, promise).catch(() => {});
}

/** A proxy may need the host's name in the TLS handshake, which ioredis leaves out. */
function tlsOptions(url: string): Pick<RedisOptions, "tls"> {
  const { protocol, hostname } = new URL(url);
  return protocol === "rediss:" && !isIP(hostname.replace(/^\[|\]$/g, "")) ? { tls: { servername: hostname } } : {};
}

function isRedisUrl(url: string): boolean {
  // After a bare "/", "?" or "#" in a password, a part of that password would pass for the host.
  const isWellFormed = /^rediss?:\/\/[^/?#]*([/?#][^@]*)?$/.test(url) && URL.canParse(url);
  return isWellFormed && attempt(() => decodeURIComponent(url)) !== undefined;
}

/** Opens a connection that reconnects for ever, and queues its commands in the meantime. */
export function connect(url: string): Redis {
  const redis = new Redis(url, {
    ...tlsOptions(url),
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
    disconnectTimeout: 100,
  });
  // Without a listener ioredis prints every failed attempt.
  redis.on("error", () => {});
  // Each message in flight has a listener. BullMQ adds to this number, so 0 would not mean "unlimited".
  return redis.setMaxListeners(1e6);
}

/** Gives one notice when the connection is lost or falls silent, and one when it is back. */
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
  let silentRounds = 0;
  const pingTimer = setInterval(() => {
    if (redis.status !== "ready") return;
    if (silentRounds++ === 0) void redis.ping().then(onPong, onPong);
    if (silentRounds < SILENT_ROUNDS || lost) return;
    lost = true;
    onNotice("Redis does not answer; waiting for it");
  }, PING_MS).unref();
  const onPong = (): void => {
    silentRounds = 0;
    if (redis.status === "ready") onAnswer();
  };
  redis.once("end", () => clearInterval(pingTimer));
}

/** The oldest major version that BullMQ works with. */
const OLDEST_REDIS = 5;

const HINTS: [RegExp, string][] = [
  [/NOAUTH/, "it needs a password; give one in the URL, as in redis://:PASSWORD@host"],
  [/WRONGPASS|invalid password/, "the password or the user's name is wrong"],
  [/NOPERM.*'info'/i, "this user may not run INFO, by which solvepool checks the server; add +info to its ACL"],
  [/unknown command.{0,3}info/i, "its INFO command is switched off, and solvepool checks the server by that"],
];

function withHint(reason: string): string {
  const hint = HINTS.find(([pattern]) => pattern.test(reason))?.[1];
  return hint ? `${hint} (Redis says: ${reason.split(/[.,]/)[0].slice(0, 80)})` : reason;
}

async function fetchInfo(url: string): Promise<string> {
  const probe = new Redis(url, {
    ...tlsOptions(url),
    lazyConnect: true,
    enableReadyCheck: false,
    retryStrategy: () => null,
    maxRetriesPerRequest: 0,
    disconnectTimeout: 100,
  });
  let cause: unknown;
  probe.on("error", (error) => (cause ??= error));
  try {
    const info = await withTimeout(
      CONNECT_TIMEOUT_MS,
      probe.connect().then(() => probe.info()),
    );
    if (cause) throw cause;
    return info;
  } catch (error) {
    const reason = errorMessage(cause ?? error) || String((cause as { code?: string }).code);
    throw new SolvepoolError(`cannot use Redis at ${maskPassword(url)}: ${withHint(reason)}`);
  } finally {
    probe.disconnect();
  }
}

/** Throws if the server cannot be reached, is too old, may drop jobs, or spreads its keys over several servers. */
export async function requireUsableServer(url: string): Promise<void> {
  if (!isRedisUrl(url)) {
    // The URL is not shown, since the password in a malformed URL cannot be found and masked.
    throw new SolvepoolError(
      "the Redis URL must be redis://[user:password@]host[:port][/db], or rediss:// for TLS, with special characters percent-encoded as UTF-8, such as %C3%A9 for é",
    );
  }
  if (new URL(url).searchParams.has("keyPrefix")) {
    throw new SolvepoolError(
      "the Redis URL has a keyPrefix, which the queue cannot work with; remove it, and keep runs apart by a database, as in redis://host/2",
    );
  }
  const info = await fetchInfo(url);
  if (/^(cluster_enabled:1|redis_mode:(cluster|sentinel))/m.test(info)) {
    const mode = info.includes("redis_mode:sentinel") ? "sentinel" : "cluster";
    throw new SolvepoolError(`Redis at ${maskPassword(url)} is in ${mode} mode, and solvepool needs a single server`);
  }
  const version = /^redis_version:(\S+)/m.exec(info)?.[1] ?? "";
  if (Number.parseInt(version, 10) < OLDEST_REDIS)
    throw new SolvepoolError(
      `Redis at ${maskPassword(url)} is version ${version}, and solvepool needs ${OLDEST_REDIS}.0 or newer`,
    );
  const policy = /maxmemory_policy:(\S+)/.exec(info)?.[1] ?? "noeviction";
  if (policy !== "noeviction") {
    throw new SolvepoolError(
      `Redis has the eviction policy ${policy}, which can drop jobs; set maxmemory-policy to noeviction`,
    );
  }
}

/** Matches the errors that waiting will not mend, unlike a lost connection. */
const REFUSAL = /\b(NOPERM|NOAUTH|WRONGPASS|OOM|READONLY|MISCONF|WRONGTYPE)\b|can't (run|access)|unknown command/;
const MAX_SENDINGS = 3;

/** The message of an error from Redis. A failed transaction only says that it was discarded, so its cause is used. */
export function redisErrorMessage(error: unknown): string {
  const text = errorMessage((error as { previousErrors?: unknown[] } | null)?.previousErrors?.[0] ?? error);
  const reason = text.replace(/\.? script: \w+, on @.*/s, "");
  return /\bOOM\b/.test(reason) ? `${reason.replace(/\.$/, "")}; raise maxmemory` : reason;
}

export const isRefusal = (error: unknown): boolean => REFUSAL.test(redisErrorMessage(error));

/**
 * Waits for a command, but rejects once the connection has been reopened several times under it. A server or a proxy
 * hangs up on a message that is too large, and ioredis would resend that message for ever.
 */
export function rejectOnHangUps<T>(redis: Redis, bytes: number, sending: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let sendings = 1;
    const onReady = (): void => {
      if (++sendings <= MAX_SENDINGS) return;
      const limits = "proto-max-bulk-len and client-query-buffer-limit";
      reject(new Error(`it hangs up on a message of ${formatSize(bytes)}; raise ${limits}`));
    };
    redis.on("ready", onReady);
    sending.then(resolve, reject).finally(() => redis.off("ready", onReady));
  });
}
