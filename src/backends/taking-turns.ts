export * from "./serial-fallback.ts";
