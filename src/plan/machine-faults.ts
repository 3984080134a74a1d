export * from "./revisions/failures.ts";
