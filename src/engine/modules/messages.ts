// The conversation between a thread and a module host. A frame is two lengths, a JSON head, and raw bytes.
import type { Judgement } from "../../core/verdict.ts";
import type { Failure } from "../failures.ts";
import type { Recipe } from "../protocol.ts";

export const CHANNEL_FD = 3;

export type Role = "solver" | "problem";

export interface ProblemOutline {
  id: string;
  hasChecker: boolean;
  needsReference: boolean;
  shrinks: boolean;
  solvers: string[];
  families: string[];
  sizes: { min: number; max: number };
}

type Nothing = Record<string, never>;

/** Each operation's request and reply. Instances and answers travel beside them, as blobs. */
export interface Operations {
  load: [{ path: string; role: Role }, { outline?: ProblemOutline }];
  solve: [{ member?: string; calls: number; outputBytes: number }, { solveMs: number; tooLong?: boolean }];
  /** Replies with the clean form as a blob, where that differs. */
  validate: [Nothing, { n?: number; inBounds?: boolean }];
  check: [Nothing, Judgement];
  generate: [Recipe, Nothing];
  /** With a blob, starts on that instance's neighbours. Replies with the next one, while there is one. */
  shrink: [Nothing, Nothing];
}

export type Operation = keyof Operations;

/** The reply to any operation that throws. */
export interface Thrown {
  failure: Failure;
}

export interface Frame {
  head: unknown;
  blobs: Uint8Array[];
}

export const PREFIX_BYTES = 8;

export function encodeFrame({ head, blobs }: Frame): Buffer {
  const json = JSON.stringify([head, blobs.map((blob) => blob.length)]);
  const jsonBytes = Buffer.byteLength(json);
  const frame = Buffer.allocUnsafe(blobs.reduce((length, blob) => length + blob.length, PREFIX_BYTES + jsonBytes));
  frame.writeUInt32LE(frame.length, 0);
  frame.writeUInt32LE(jsonBytes, 4);
  let at = PREFIX_BYTES + frame.write(json, PREFIX_BYTES);
  for (const blob of blobs) {
    frame.set(blob, at);
    at += blob.length;
  }
  return frame;
}

export function frameLength(prefix: Buffer): number {
  return prefix.readUInt32LE(0);
}

export function decodeFrame(frame: Buffer): Frame {
  let at = PREFIX_BYTES + frame.readUInt32LE(4);
  const [head, lengths] = JSON.parse(frame.toString("utf8", PREFIX_BYTES, at)) as [unknown, number[]];
  const blobs = lengths.map((length) => {
    at += length;
    return frame.subarray(at - length, at);
  });
  return { head, blobs };
}
