export * from "./extraction.ts";
