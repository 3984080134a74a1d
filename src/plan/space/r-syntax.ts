// Reads an R expression, by precedence climbing. R's `!` binds looser than a comparison, which no parser of JavaScript's
// expressions allows.
import { SolvepoolError } from "../../core/errors.ts";
import { type Expression, FUNCTIONS } from "../../core/space/expression.ts";
import { listed, quoted } from "../../core/words.ts";

const TOKEN =
  /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?L?|[\p{L}.][\p{L}\w.]*|"[^"]*"|'[^']*'|`[^`]*`|%[^%\s]*%|[<>=!]=|&&|\|\||#.*|\S/gu;

/** From the loosest to the tightest. */
const LEVELS = [
  ["|", "||"],
  ["&", "&&"],
  [],
  ["==", "!=", "<", "<=", ">", ">="],
  ["+", "-"],
  ["*", "/"],
  ["%in%", "%%", "%/%"],
  [":"],
  [],
  ["^"],
];
const [NOT, SIGN] = [2, 8];
const [MOST_TOKENS, LONGEST_SEQUENCE] = [2000, 10_000];

/** What `c(…)` and `1:3` give. */
type Parsed = Expression | Expression[];

function single(parsed: Parsed): Expression {
  if (!Array.isArray(parsed)) return parsed;
  if (parsed.length === 1) return parsed[0];
  throw new SolvepoolError("a list of values can only follow %in%");
}

function sequence(from: Expression, to: Expression): number[] {
  if (typeof from === "number" && typeof to === "number" && from <= to && to - from < LONGEST_SEQUENCE)
    return Array.from({ length: to - from + 1 }, (_, at) => from + at);
  throw new SolvepoolError("a sequence must go up from one number to another, as 1:3 does");
}

class Reader {
  private readonly tokens: string[];
  private at = 0;

  constructor(
    text: string,
    private readonly names: string[],
  ) {
    this.tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("#"));
    if (this.tokens.length > MOST_TOKENS) throw new SolvepoolError(`an expression has over ${MOST_TOKENS} parts`);
  }

  whole(): Expression {
    const expression = single(this.from(0));
    if (this.at < this.tokens.length) throw this.unexpected();
    return expression;
  }

  private unexpected(): SolvepoolError {
    const token = this.tokens[this.at];
    if (token === undefined) return new SolvepoolError("the expression ends too early");
    return new SolvepoolError(
      `the expression cannot have ${quoted(token)} there${token === "=" ? "; == compares" : ""}`,
    );
  }

  private take(token: string): boolean {
    const isThere = this.tokens[this.at] === token;
    if (isThere) this.at++;
    return isThere;
  }

  /** With the operators of that level and the tighter ones. */
  private from(lowest: number): Parsed {
    let left = this.operand();
    for (;;) {
      const operator = this.tokens[this.at];
      const level = LEVELS.findIndex((own: string[]) => own.includes(operator));
      if (level < lowest) return left;
      this.at++;
      const right = this.from(operator === "^" ? level : level + 1);
      const call = operator.replace(/^([|&])\1$/, "$1");
      if (call === ":") left = sequence(single(left), single(right));
      else left = { call, operands: [single(left), ...(call === "%in%" ? [right].flat() : [single(right)])] };
    }
  }

  private operand(): Parsed {
    if (this.take("!")) return { call: "!", operands: [single(this.from(NOT))] };
    if (this.take("+")) return this.from(SIGN);
    if (this.take("-")) {
      const operand = single(this.from(SIGN));
      return typeof operand === "number" ? -operand : { call: "-", operands: [0, operand] };
    }
    if (this.take("(")) {
      const inner = this.from(0);
      if (this.take(")")) return inner;
      throw this.unexpected();
    }
    const token = this.tokens[this.at] ?? "";
    if (!/^[\p{L}\d.]|^["'`]./u.test(token)) throw this.unexpected();
    this.at++;
    if (/^\.?\d/.test(token)) return Number.parseFloat(token);
    if (/^["']/.test(token)) return token.slice(1, -1);
    return this.take("(") ? this.call(token) : this.named(token.replaceAll("`", ""));
  }

  private named(name: string): Expression {
    if (this.names.includes(name)) return { parameter: this.names.indexOf(name) };
    if (/^(TRUE|FALSE|T|F)$/.test(name)) return name.startsWith("T");
    throw new SolvepoolError(`there is no parameter ${name}; a value of a choice is written in quotes`);
  }

  private call(name: string): Parsed {
    if (name !== "c" && !Object.hasOwn(FUNCTIONS, name))
      throw new SolvepoolError(
        `the function ${name} is not known; there are ${listed(["c", ...Object.keys(FUNCTIONS)])}`,
      );
    const operands = [this.from(0)];
    while (this.take(",")) operands.push(this.from(0));
    if (!this.take(")")) throw this.unexpected();
    return name === "c" ? operands.flat() : { call: name, operands: operands.map(single) };
  }
}

/** `names` are those of the parameters. */
export const readExpression = (text: string, names: string[]): Expression => new Reader(text, names).whole();
