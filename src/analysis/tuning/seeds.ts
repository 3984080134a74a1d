export * from "./outcomes.ts";
