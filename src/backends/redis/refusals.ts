// Errors that waiting will not mend, as it does a lost connection.
import type { Redis } from "ioredis";
import { messageOf } from "../../core/errors.ts";
import { formatSize } from "../../core/units.ts";

const REFUSAL = /\b(NOPERM|NOAUTH|WRONGPASS|OOM|READONLY|MISCONF|WRONGTYPE)\b|can't (run|access)|unknown command/;
const MOST_SENDINGS = 3;

/** A transaction only says that it was discarded, and has the cause beside that. */
export function wordsOfRedis(error: unknown): string {
  const text = messageOf((error as { previousErrors?: unknown[] } | null)?.previousErrors?.[0] ?? error);
  const reason = text.replace(/\.? script: \w+, on @.*/s, "");
  return /\bOOM\b/.test(reason) ? `${reason.replace(/\.$/, "")}; raise maxmemory` : reason;
}

export const isRefusal = (error: unknown): boolean => REFUSAL.test(wordsOfRedis(error));

/** A server or a proxy hangs up on a message that is too large, which ioredis would then send again for ever. */
export function unlessDropped<T>(redis: Redis, bytes: number, sending: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let sendings = 1;
    const onReady = (): void => {
      if (++sendings <= MOST_SENDINGS) return;
      const limits = "proto-max-bulk-len and client-query-buffer-limit";
      reject(new Error(`it hangs up on a message of ${formatSize(bytes)}; raise ${limits}`));
    };
    redis.on("ready", onReady);
    sending.then(resolve, reject).finally(() => redis.off("ready", onReady));
  });
}
