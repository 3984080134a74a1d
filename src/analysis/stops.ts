export * from "./fail-fast.ts";
