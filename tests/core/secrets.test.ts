import { expect, onTestFinished, test, vi } from "vitest";
import { requireNoSecret } from "../../src/core/secrets.ts";

test.each([
  "API_TOKEN=hunter2 ./s",
  "NPM_TOKEN=hunter2; make",
  "env DB_PASSWORD='hunter2' ./s",
  "./s --password hunter2",
  "./s --api-key=hunter2",
  "./s redis://:hunter2@host",
  "git clone https://me:hun/ter2@host/r",
  "./s https://host/?token=hunter2",
  "curl -H 'Authorization: Bearer hunter2' host",
  "OPENAI_KEY=hunter2hunter2 ./s",
  `./s '{"api_key": "hunter2"}'`,
  "./s -u bob:hunter2hunter2",
  "./s 'Server=x;Pwd=hunter2hunter2'",
  "./s ghp_hunter2hunter2hunter2",
])("%s is refused, and not repeated", (command) => {
  expect(() => requireNoSecret(command)).toThrow(/^(?!.*ter2).*environment/);
});

test.each([
  "MAX_TOKENS=4096 TOKEN_FILE=t.txt ./s --tokenizer bpe --max-token 50",
  `sh -c 'API_TOKEN=$T ./s --token "$T" -H "Authorization: Bearer $T"'`,
  "./s --token {t} --password-file p --secret --key 12345 http://host:8080/a@b",
  "MAX_TOKEN=4096 ./s --pass inline --eos-token END --auth none --no-password t --key key1234.pem",
  "./s data/secret/1.in task-1234567890123456",
])("%s has no secret", (command) => {
  expect(() => requireNoSecret(command)).not.toThrow();
});

test("the value of a variable that is named like a secret is one", () => {
  vi.stubEnv("CI_JOB_TOKEN", "hunter2hunter2");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => requireNoSecret("./s hunter2hunter2")).toThrow("the value of $CI_JOB_TOKEN");
});
