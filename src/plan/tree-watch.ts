export * from "./project-tree.ts";
