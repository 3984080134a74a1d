// The conversation between a thread and a module host. A frame is two lengths, a JSON head, and raw bytes.
import type { Judgement } from "../../core/verdict.ts";
import type { Failure } from "../failures.ts";
import type { ModuleSource, Recipe } from "../protocol.ts";

/** The file behind the host's stdout and stderr. */
export const LOG_FD = 5;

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
  load: [{ source: ModuleSource; role: Role }, { outline?: ProblemOutline }];
  solve: [
    { member?: string; calls: number; outputBytes: number },
    { solveMs: number; waitedMs?: number; tooLong?: boolean },
  ];
  /** Replies with the clean form as a blob, where that differs. */
  validate: [Nothing, { n?: number; inBounds?: boolean }];
  check: [Nothing, Judgement & { checkMs: number }];
  generate: [Recipe, Nothing];
  /** With a blob, starts on that instance's neighbours. Replies with the next one, while there is one. */
  shrink: [Nothing, Nothing];
}

export type Operation = keyof Operations;

/** `startBy` is on the clock that all processes share. */
export type RequestHead = [operation: Operation, request: object, memoryBytes: number, startBy?: number];

/** With neither `reply` nor `failure`, the request came too late. */
export interface ReplyHead {
  reply?: unknown;
  failure?: Failure;
  /** How much it logged. The head and the tail of that are then the last blob. */
  logged?: number;
}

export interface Frame {
  head: unknown;
  blobs: Uint8Array[];
}

const PREFIX_BYTES = 8;

export function encodeFrames(frames: Frame[]): Buffer {
  const heads = frames.map(({ head, blobs }) => JSON.stringify([head, blobs.map((blob) => blob.length)]));
  let room = 0;
  for (const [index, { blobs }] of frames.entries()) {
    room += PREFIX_BYTES + 3 * heads[index].length;
    for (const blob of blobs) room += blob.length;
  }
  const bytes = Buffer.allocUnsafe(room);
  let at = 0;
  for (const [index, { blobs }] of frames.entries()) {
    const start = at;
    const jsonBytes = bytes.write(heads[index], start + PREFIX_BYTES);
    at += PREFIX_BYTES + jsonBytes;
    for (const blob of blobs) {
      bytes.set(blob, at);
      at += blob.length;
    }
    bytes.writeUInt32LE(at - start, start);
    bytes.writeUInt32LE(jsonBytes, start + 4);
  }
  return bytes.subarray(0, at);
}

/** Of the frame that starts there, or infinite while not even that is known. */
export function frameLength(bytes: Buffer, start: number, end: number): number {
  return end - start < PREFIX_BYTES ? Number.POSITIVE_INFINITY : Math.max(bytes.readUInt32LE(start), PREFIX_BYTES);
}

export function decodeFrame(bytes: Buffer, start: number): Frame {
  let at = start + PREFIX_BYTES + bytes.readUInt32LE(start + 4);
  const [head, lengths] = JSON.parse(bytes.toString("utf8", start + PREFIX_BYTES, at)) as [unknown, number[]];
  const blobs = lengths.map((length) => {
    at += length;
    return bytes.subarray(at - length, at);
  });
  return { head, blobs };
}
