import fc from "fast-check";
import { expect, test } from "vitest";
import { SolvepoolError } from "../../src/core/errors.ts";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { evaluate } from "../../src/core/space/expression.ts";
import { isInSpace, sharesToValues, valuesToSetting } from "../../src/core/space/space.ts";
import { readExpression } from "../../src/plan/space/r-syntax.ts";
import { SearchedSpace } from "../../src/plan/space/searched.ts";
import { readSpace } from "../../src/plan/space/space.ts";
import { Sandbox } from "../support/sandbox.ts";

const requestOf = (file, more = {}) => ({ cwd: new Sandbox({ "p.txt": file }).root, space: "p.txt", ...more });
const open = (file, more = {}) => SearchedSpace.open(requestOf(file, more));
const startOf = (sweep) => sweep.firstValues(sweep.names);

function drawsFrom(space, count = 2000) {
  const random = createRandom(1);
  const drawn = range(count).map(() => sharesToValues(space, space.parameters.map(random.next)));
  return drawn.filter(Boolean).map((values) => valuesToSetting(space, values));
}

const SEARCH = `# A comment.
depth   "--depth "  i,log  (1, top)     | kind %in% c("beam", 'a, b')   # needs two later ones
kind    "--"        c      (beam, "a, b", plain)
top     "-t"        i      (2, 40)
rate    "rate="     r      (0, 1)
effort  ""          o      (low, "", "-x -y")

[forbidden]
kind == "plain" & rate > 0.5
[global]
digits = 2
`;

test("settings keep to conditions, to ranges that depend on others, to what is forbidden, and to the digits", () => {
  const space = readSpace(requestOf(SEARCH));
  const settings = drawsFrom(space);
  const valuesOf = (name) => [...new Set(settings.map((setting) => setting[name]))].sort();
  expect([valuesOf("kind"), valuesOf("effort"), valuesOf("top").length, valuesOf("rate").length]).toEqual([
    ["a, b", "beam", "plain"],
    ["", "-x -y", "low"],
    39,
    101,
  ]);
  const isSound = ({ depth, kind, top, rate }) =>
    kind === "plain" ? depth === undefined && +rate <= 0.5 : +depth >= 1 && +depth <= +top;
  expect(settings.filter((setting) => !isSound(setting) || !isInSpace(space, setting))).toEqual([]);
  const strangers = [{ rate: "0.6" }, { depth: "1" }, { top: "41" }, { top: "2.5" }, { top: " 3" }, { other: "1" }];
  const plain = { kind: "plain", top: "3", rate: "0.5", effort: "" };
  expect([{}, ...strangers].map((change) => isInSpace(space, { ...plain, ...change }))).toEqual([
    true,
    ...strangers.map(() => false),
  ]);
});

test("a switch is joined to its value, and a parameter from --param has its own", async () => {
  const sweep = await open(SEARCH, { params: { tag: ["a b", "c"] }, start: "effort='-x -y' top=9" });
  expect(sweep.switchesFor(startOf(sweep))).toEqual(
    ["--depth", "3", "--beam", "-t9", "rate=0.5", "-x", "-y"].concat("--tag", "a b"),
  );
});

test.for([
  ["a byte order mark and CRLF", `\ufeff${SEARCH.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${SEARCH}`, "utf16le")],
  ["tabs, and no last line end", SEARCH.replace(/ {2,}/g, "\t").trim()],
])("a file with %s reads like a clean one", ([, saved]) => {
  expect(readSpace(requestOf(saved))).toEqual(readSpace(requestOf(SEARCH)));
});

test.for([
  ["1..500:log", "22", /^\d+$/],
  ["0..1", "1", /^[01]$/],
  ["0.0..1", "0.5", /^(1|0(\.\d{1,4})?)$/],
  ["-2..2", "0", /^(-[12]|[012])$/],
  ["1e-9..1e-7:log", "0.00000001", /^0\.0000\d+$/],
  ["near,far", "near", /^(near|far)$/],
])("--param k=%s starts from %s", async ([text, start, form]) => {
  const sweep = await SearchedSpace.open({ cwd: "/", params: { k: text.split(",") } });
  expect([startOf(sweep), drawsFrom(sweep.space).filter(({ k }) => !form.test(k))]).toEqual([{ k: start }, []]);
});

test("a log range gives each power of ten the same share", () => {
  const settings = drawsFrom(readSpace({ cwd: "/", params: { k: ["0.001..10:log"] } }), 4000);
  for (const power of [-3, -2, -1, 0])
    expect(settings.filter(({ k }) => Math.floor(Math.log10(+k)) === power).length / 4000).toBeCloseTo(0.25, 1);
});

// As R gives them, with a = "x", n = 7, and `off` inactive.
test.for([
  ['!a == "y"', true],
  ['!a %in% c("x", "y") | n > 6 & n < 7', false],
  ["-2^2", -4],
  ["2^3^2", 512],
  ["-n %% 3", 2],
  ["n %/% 2 * 2 + 1L", 7],
  ["n %in% 5:8", true],
  ["round(2.5) + round(3.5) + max(n, 1e1)", 16],
  ['"10" < "9"', true],
  ['as.numeric("10") < 9', false],
  ["off > 1", undefined],
  ["off > 1 || n == 7", true],
  ["off > 1 && n == 8", false],
  ["!(off %in% c(1)) & is.na(off)", true],
])("%s is %s", ([text, value]) => {
  expect(evaluate(readExpression(text, ["a", "n", "off"]), ["x", 7, undefined])).toBe(value);
});

const [A, B] = ['a "-a " i (1, 9)\n', 'b "-b " c (x, y)'];

test.for([
  [`${A}b -b c (x, y)`, /^p.txt, line 2: "b -b c \(x, y\)" does not start with a name and a quoted switch/],
  [`${A}b "" q (x)`, /line 2: b: "q" is not a type/],
  [`${A}b "" c (x, y`, /line 2: b: the bracket around its values is not closed/],
  [`${A}b "" c ()`, /line 2: b: a value is missing/],
  [`${A}b "" c (x, x)`, /line 2: b: the value "x" is listed twice/],
  [`${A}b "" i (1, 2, 3)`, /line 2: b: a range has two ends/],
  [`${A}b "" i (1, 2.5)`, /line 2: b: the end 2.5 of its range is not an integer/],
  [`${A}b "" r (3, 3)`, /line 2: b: its range from 3 to 3 is empty/],
  [`${A}b "" r (3, 1)`, /line 2: b: its range is reversed/],
  [`${A}b "" r,log (0, 1)`, /line 2: b: a log range must lie above zero/],
  [`${A}b "" r,log (0.00001, 1)`, /line 2: b: 0.00001 has more than 4 decimals/],
  [`${A}${A}`, /line 2: a is given twice; see p.txt, line 1/],
  [`${A}${B} a > 1`, /line 2: b: "a > 1" follows its values; a condition starts with \|/],
  [`${A}${B} | a = 1`, /line 2: b: the expression cannot have "=" there; == compares/],
  [`${A}${B} | c > 1`, /line 2: b: there is no parameter c/],
  [`${A}${B} | system("touch x")`, /line 2: b: the function system is not known/],
  [`${A}${B} | constructor(1)`, /line 2: b: the function constructor is not known/],
  [`a "" i (1, 9) | b == "x"\n${B} | a > 1`, /line 1: the conditions and ranges form a circle: a needs b needs a/],
  [`${A}[forbidden]\na > 0`, /line 3: all settings are forbidden/],
  [`${A}[forbidden]\na > 1`, /line 1: there is nothing to tune, since the only setting is a=1/],
  [`${A}[forbiden]`, /line 2: the sections are \[forbidden] and \[global]/],
  ["# only this\n", /p.txt has no parameter/],
])("%j is refused", async ([file, error]) => {
  await expect(open(file)).rejects.toThrow(error);
});

test.for([
  ["top=41", /top=41 is outside the space, which takes an integer from 2 to 40 \(p.txt, line 4\)/],
  ["top=2.5", /top=2.5 is outside the space, which takes an integer/],
  ["top=5 depth=6", /depth=6 is outside the space, which takes an integer from 1 to 5/],
  ["kind=other", /kind=other is outside the space, which takes "beam", "a, b" or "plain"/],
  ["kind=plain rate=0.9", /--start is outside the space: p.txt, line 9 forbids/],
  ["tip=1", /there is no parameter tip; there are depth, kind/],
  ["top", /"top" is not NAME=VALUE/],
])("--start %s is refused", async ([start, error]) => {
  await expect(open(SEARCH, { start })).rejects.toThrow(error);
});

test("what is allowed and seldom meant gets a warning", async () => {
  expect((await open(`${A}b "" c (2, 10) | a > 5\nc "" c (x, y) | b < 5 | b == "z"`)).warnings).toEqual([
    "p.txt, line 3: b is a choice, so < compares it as text; as.numeric(b) is its number",
    'p.txt, line 3: b is never "z"',
  ]);
});

test.each(["flag", "!flag", "a > 1 & flag"])("a choice is no truth value in %s", async (condition) => {
  await expect(open(`${A}flag "" c (FALSE, TRUE)\nk "" i (1, 9) | ${condition}`)).rejects.toThrow("no truth value");
});

test("quotes, the ends of ranges and rounding are as in irace and R", async () => {
  const file = `${A}s "--s " c ("'f(a, b)'", x)\nb "" i ("a/2", 9)\nr "" r (0, 1)\nc "" i (1, 9) | round(r, 1) == 0.1`;
  const space = await open(file, { start: "a=5 b=2 r=0.15 c=3" });
  expect(space.firstValues(["b", "c"])).toEqual({ b: "2", c: "3" });
  expect(space.switchesFor({ s: "'f(a, b)'" })).toEqual(["--s", "f(a, b)"]);
});

test("a damaged file is read or refused, and breaks nothing", () => {
  const box = new Sandbox();
  const edit = fc.tuple(fc.nat(SEARCH.length), fc.nat(4), fc.constantFrom(..."()\"',|#\n%-:[ ", "", "1e999", "c("));
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      box.write({
        "p.txt": edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), SEARCH),
      });
      try {
        const space = readSpace({ cwd: box.root, space: "p.txt" });
        return drawsFrom(space, 10).every((setting) => isInSpace(space, setting));
      } catch (error) {
        return error instanceof SolvepoolError && error.message.startsWith("p.txt");
      }
    }),
  );
});
