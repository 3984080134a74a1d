// A run's variants: each solver, at each of its revisions, with each combination of its parameters.

import { getOrAdd } from "../core/lists.ts";
import { type SolverChoice, withoutMeasures } from "../core/options.ts";
import { asVariantSpec, type VariantSpec } from "../engine/protocol.ts";
import type { Unbuilt } from "../record/entries.ts";
import { buildAll, type Candidate, type Shared } from "./candidates.ts";
import type { ChosenProblem } from "./chosen-problem.ts";
import type { Remarks } from "./read-set.ts";
import type { Lineage } from "./revisions/lineage.ts";
import type { Revisions } from "./revisions/revisions.ts";
import { type Values, withValuesNamed } from "./variants.ts";

/** Built-ins of different problems never meet, and may share a label. */
class Labels {
  /** In lower case: labels name folders too, and some file systems ignore case. */
  private readonly problemsOf = new Map<string, (string | undefined)[]>();

  claim(wanted: string, problem: string | undefined): string {
    for (let copy = 1; ; copy++) {
      const label = copy === 1 ? wanted : `${wanted}-${copy}`;
      const others = getOrAdd(this.problemsOf, label.toLowerCase(), () => []);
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
  variants: (VariantSpec & Remarks)[];
  unbuilt: Unbuilt[];
  moreRevisions(readBy: ReadBy): Promise<Pick<ChosenVariants, "variants" | "unbuilt">>;
  /** One more variant of the solver with that label, if there is such a solver and it can have those values. */
  variantOf(solver: string, values: Values): Promise<VariantSpec & Remarks> | undefined;
}

/** The solver's revisions, and then the solver itself, each under a label of its own. */
function labelled(
  solver: string,
  { today, earlier }: Omit<Lineage, "label">,
  labels: Labels,
): [Candidate[], Unbuilt[]] {
  const [candidates, unbuilt]: [Candidate[], Unbuilt[]] = [[], []];
  for (const { candidate, reason = "", ...own } of earlier) {
    const revision = { ...own.revision, solver, choice: withoutMeasures(own.revision.choice) };
    if (!candidate) unbuilt.push({ ...revision, reason });
    else candidates.push({ ...candidate, revision, label: labels.claim(`${solver}@${revision.name}`, undefined) });
  }
  return [today ? [...candidates, { ...today, label: solver }] : candidates, unbuilt];
}

export async function chooseVariants(
  choices: SolverChoice[],
  problem: ChosenProblem,
  shared: Shared,
  revisions?: Revisions,
): Promise<ChosenVariants> {
  const { sweep } = shared;
  const lineages: Lineage[] = revisions
    ? await revisions.lineagesOf(choices, problem, shared)
    : (await buildAll(choices, problem, shared)).flat().map((today) => ({ label: today.label, today, earlier: [] }));
  const labels = new Labels();
  const names = lineages.map(({ label, today }) => labels.claim(label, today?.problem));
  const named = lineages.map((lineage, at) => labelled(names[at], lineage, labels));
  const candidates = named.flatMap(([own]) => own);
  sweep.requireSound(candidates);
  const known = new Map<string, VariantSpec & Remarks>();
  const variantOf = async (candidate: Candidate, given: Values): Promise<VariantSpec & Remarks> => {
    const { label, revision, patterns, takes, withValues } = candidate;
    const values = Object.fromEntries(
      takes.filter((name) => Object.hasOwn(given, name)).map((name) => [name, given[name]]),
    );
    const variant = asVariantSpec(
      withValuesNamed({ ...(await withValues(values)), label, revision, patterns }, values),
    );
    return getOrAdd(known, variant.key, () =>
      variant.params ? { ...variant, label: labels.claim(variant.label, undefined) } : variant,
    );
  };
  const variantsOf = async (some: Candidate[]): Promise<ChosenVariants["variants"]> => {
    const before = known.size;
    for (const candidate of some)
      for (const values of candidate.sweep.combinations(candidate.takes)) await variantOf(candidate, values);
    return [...known.values()].slice(before);
  };
  return {
    variants: await variantsOf(candidates),
    unbuilt: named.flatMap(([, own]) => own),
    async moreRevisions(readBy) {
      const more = await Promise.all(
        lineages.map(async ({ walk }, at) => {
          const earlier = (await walk?.further((commit) => readBy(names[at], commit))) ?? [];
          return labelled(names[at], { earlier }, labels);
        }),
      );
      return { variants: await variantsOf(more.flatMap(([own]) => own)), unbuilt: more.flatMap(([, own]) => own) };
    },
    variantOf(solver, values) {
      const candidate = candidates.find((own) => own.label === solver && own.sweep.admits(own.takes, values));
      return candidate && variantOf(candidate, values);
    },
  };
}
