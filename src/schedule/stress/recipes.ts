export * from "./hunt.ts";
