// A run's variants: each solver, at each of its revisions, with each combination of its parameters.

import { getOrAdd } from "../core/lists.ts";
import { type SolverChoice, withoutPerSolverOptions } from "../core/options.ts";
import { asVariantSpec, type VariantSpec } from "../engine/protocol.ts";
import type { UnbuiltRevision } from "../record/entries.ts";
import { buildAllCandidates, type Candidate, type SolverContext } from "./candidates.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import type { PlanningNotes } from "./read-set.ts";
import type { Lineage } from "./revisions/lineage.ts";
import type { Revisions } from "./revisions/revisions.ts";
import { type VariantValues, withParameterLabel } from "./sweep.ts";

/** Hands out unique labels. Built-ins of different problems never meet, and so may share one. */
class Labels {
  /** The problems that use each label, in lower case: labels name folders, and some file systems ignore case. */
  private readonly problemsByLabel = new Map<string, (string | undefined)[]>();

  claim(wanted: string, problem: string | undefined): string {
    for (let copy = 1; ; copy++) {
      const label = copy === 1 ? wanted : `${wanted}-${copy}`;
      const others = getOrAdd(this.problemsByLabel, label.toLowerCase(), () => []);
      if (others.some((other) => !other || !problem || other === problem)) continue;
      others.push(problem);
      return label;
    }
  }
}

/** The files that a solver's tasks have read at a commit. Undefined where they were not observed. */
export type ReadBy = (solver: string, commit: string) => string[] | undefined;

interface ChosenVariants {
  /** Each solver with every combination of its parameters. */
  variants: (VariantSpec & PlanningNotes)[];
  unbuilt: UnbuiltRevision[];
  moreRevisions(readBy: ReadBy): Promise<Pick<ChosenVariants, "variants" | "unbuilt">>;
  /** One more variant of the solver with that label, if there is such a solver and it can have those values. */
  variantOf(solver: string, values: VariantValues): Promise<VariantSpec & PlanningNotes> | undefined;
}

/** Labels a solver's revisions, and then the solver itself. Revisions that did not build are returned apart. */
function labelLineage(
  solver: string,
  { today, earlier }: Omit<Lineage, "label">,
  labels: Labels,
): [Candidate[], UnbuiltRevision[]] {
  const candidates: Candidate[] = [];
  const unbuilt: UnbuiltRevision[] = [];
  for (const { candidate, reason = "", ...rest } of earlier) {
    const revision = { ...rest.revision, solver, choice: withoutPerSolverOptions(rest.revision.choice) };
    if (!candidate) unbuilt.push({ ...revision, reason });
    else candidates.push({ ...candidate, revision, label: labels.claim(`${solver}@${revision.name}`, undefined) });
  }
  return [today ? [...candidates, { ...today, label: solver }] : candidates, unbuilt];
}

export async function chooseVariants(
  choices: SolverChoice[],
  problem: ChosenProblem,
  context: SolverContext,
  revisions?: Revisions,
): Promise<ChosenVariants> {
  const { sweep } = context;
  const lineages: Lineage[] = revisions
    ? await revisions.buildLineages(choices, problem, context)
    : (await buildAllCandidates(choices, problem, context))
        .flat()
        .map((today) => ({ label: today.label, today, earlier: [] }));
  const labels = new Labels();
  const names = lineages.map(({ label, today }) => labels.claim(label, today?.problem));
  const named = lineages.map((lineage, index) => labelLineage(names[index], lineage, labels));
  const candidates = named.flatMap(([built]) => built);
  sweep.requireSound(candidates);
  const known = new Map<string, VariantSpec & PlanningNotes>();
  const addVariant = async (candidate: Candidate, given: VariantValues): Promise<VariantSpec & PlanningNotes> => {
    const { label, patterns, takes, withValues, ownValues = {} } = candidate;
    const taken = Object.keys(given).filter((name) => takes.includes(name));
    const pick = (names: string[], from: VariantValues): VariantValues =>
      Object.fromEntries(takes.flatMap((name) => (names.includes(name) ? [[name, from[name]]] : [])));
    const values = pick(taken, { ...given, ...ownValues });
    const replaced = taken.filter((name) => values[name] !== given[name]);
    const revision = candidate.revision && {
      ...candidate.revision,
      inPlaceOf: replaced.length > 0 ? pick(replaced, given) : undefined,
    };
    const variant = asVariantSpec(
      withParameterLabel({ ...(await withValues(values)), label, revision, patterns }, values),
    );
    return getOrAdd(known, variant.key, () =>
      variant.params ? { ...variant, label: labels.claim(variant.label, undefined) } : variant,
    );
  };
  const addAllVariants = async (solvers: Candidate[]): Promise<ChosenVariants["variants"]> => {
    const before = known.size;
    for (const candidate of solvers)
      for (const values of candidate.sweep.combinations(candidate.takes)) await addVariant(candidate, values);
    return [...known.values()].slice(before);
  };
  return {
    variants: await addAllVariants(candidates),
    unbuilt: named.flatMap(([, unbuilt]) => unbuilt),
    async moreRevisions(readBy) {
      const more = await Promise.all(
        lineages.map(async ({ walk }, index) => {
          const earlier = (await walk?.findMore((commit) => readBy(names[index], commit))) ?? [];
          return labelLineage(names[index], { earlier }, labels);
        }),
      );
      return {
        variants: await addAllVariants(more.flatMap(([built]) => built)),
        unbuilt: more.flatMap(([, unbuilt]) => unbuilt),
      };
    },
    variantOf(solver, values) {
      const candidate = candidates.find(({ label, sweep, takes }) => label === solver && sweep.admits(takes, values));
      return candidate && addVariant(candidate, values);
    },
  };
}
