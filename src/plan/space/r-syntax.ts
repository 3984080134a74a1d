// Reads an R expression, by precedence climbing. R's `!` binds looser than a comparison, which no parser of
// JavaScript's expressions allows.
import { SolvepoolError } from "../../core/errors.ts";
import { type Expression, FUNCTIONS } from "../../core/space/expression.ts";
import { listed, quoted } from "../../core/words.ts";

const TOKEN =
  /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?L?|[\p{L}.][\p{L}\w.]*|"[^"]*"|'[^']*'|`[^`]*`|%[^%\s]*%|[<>=!]=|&&|\|\||#.*|\S/gu;

/** The binary operators, from the loosest to the tightest. The empty levels are those of `!` and of a sign. */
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

/** An expression, or the list that `c(…)` and `1:3` give. */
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

class Parser {
  private readonly tokens: string[];
  private position = 0;

  constructor(
    text: string,
    private readonly names: string[],
  ) {
    this.tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("#"));
    if (this.tokens.length > MOST_TOKENS) throw new SolvepoolError(`an expression has over ${MOST_TOKENS} parts`);
  }

  whole(): Expression {
    const expression = single(this.parseFrom(0));
    if (this.position < this.tokens.length) throw this.unexpected();
    return expression;
  }

  private unexpected(): SolvepoolError {
    const token = this.tokens[this.position];
    if (token === undefined) return new SolvepoolError("the expression ends too early");
    return new SolvepoolError(
      `the expression cannot have ${quoted(token)} there${token === "=" ? "; == compares" : ""}`,
    );
  }

  private take(token: string): boolean {
    const isThere = this.tokens[this.position] === token;
    if (isThere) this.position++;
    return isThere;
  }

  /** Parses an expression with the operators of level `lowest` and tighter. */
  private parseFrom(lowest: number): Parsed {
    let left = this.operand();
    for (;;) {
      const operator = this.tokens[this.position];
      const level = LEVELS.findIndex((operators: string[]) => operators.includes(operator));
      if (level < lowest) return left;
      this.position++;
      const right = this.parseFrom(operator === "^" ? level : level + 1);
      const call = operator.replace(/^([|&])\1$/, "$1");
      if (call === ":") left = sequence(single(left), single(right));
      else left = { call, operands: [single(left), ...(call === "%in%" ? [right].flat() : [single(right)])] };
    }
  }

  private operand(): Parsed {
    if (this.take("!")) return { call: "!", operands: [single(this.parseFrom(NOT))] };
    if (this.take("+")) return this.parseFrom(SIGN);
    if (this.take("-")) {
      const operand = single(this.parseFrom(SIGN));
      return typeof operand === "number" ? -operand : { call: "-", operands: [0, operand] };
    }
    if (this.take("(")) {
      const inner = this.parseFrom(0);
      if (this.take(")")) return inner;
      throw this.unexpected();
    }
    const token = this.tokens[this.position] ?? "";
    if (!/^[\p{L}\d.]|^["'`]./u.test(token)) throw this.unexpected();
    this.position++;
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
    const operands = [this.parseFrom(0)];
    while (this.take(",")) operands.push(this.parseFrom(0));
    if (!this.take(")")) throw this.unexpected();
    return name === "c" ? operands.flat() : { call: name, operands: operands.map(single) };
  }
}

/** Parses an expression that may use the parameters in `names`. */
export const readExpression = (text: string, names: string[]): Expression => new Parser(text, names).whole();
