export * from "./did-you-mean.ts";
