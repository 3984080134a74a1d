import { range } from "../../src/core/lists.ts";

/** Each pigeon gets a hole of its own, which can be done exactly when there are enough. */
export function pigeonhole(pigeons: number, holes: number): string {
  const sits = (pigeon: number, hole: number): number => pigeon * holes + hole + 1;
  const clauses = range(pigeons).flatMap((pigeon) => [
    range(holes).map((hole) => sits(pigeon, hole)),
    ...range(pigeon).flatMap((other) => range(holes).map((hole) => [-sits(pigeon, hole), -sits(other, hole)])),
  ]);
  const lines = clauses.map((clause) => `${clause.join(" ")} 0\n`);
  return `c ${pigeons} pigeons\np cnf ${pigeons * holes} ${clauses.length}\n${lines.join("")}`;
}
