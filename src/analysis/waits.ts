export * from "./starvation.ts";
