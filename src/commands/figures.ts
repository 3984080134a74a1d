export * from "./exports.ts";
