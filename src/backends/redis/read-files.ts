export * from "./read-sets.ts";
