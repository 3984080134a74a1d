import { execFileSync } from "node:child_process";

const WHO = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
const SETTINGS = [...WHO, "-c", "commit.gpgSign=false", "-c", "protocol.file.allow=always"];

/** For a line of shell that commits. */
export const GIT_AUTHOR = { GIT_AUTHOR_NAME: "test", GIT_COMMITTER_NAME: "test", EMAIL: "test@example.com" };

/** With none of the user's own settings. */
export function gitIn(folder: string, ...words: string[]): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...SETTINGS, ...words], { cwd: folder, env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Returns the short hash. */
export function commitAll(folder: string, subject: string): string {
  gitIn(folder, "add", "--all");
  gitIn(folder, "commit", "--quiet", "--allow-empty", "--message", subject);
  return gitIn(folder, "rev-parse", "--short", "HEAD");
}
