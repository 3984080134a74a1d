import { existsSync } from "node:fs";

export default (input) => {
  const [a, b] = input.split(" ").map(Number);
  while (a === 4 && existsSync("hold"));
  return `${a + b}\n`;
};
