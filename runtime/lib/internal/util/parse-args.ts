// `util.parseArgs`.

import { codedError, invalidArgType, invalidArgValue } from "../errors.ts";
import { validateArray, validateBoolean, validateObject, validateString } from "../validate.ts";

interface OptionConfig {
  type: "string" | "boolean";
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

interface Config {
  args?: string[];
  options?: Record<string, OptionConfig>;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

interface OptionToken {
  kind: "option";
  name: string;
  rawName: string;
  index: number;
  value: string | undefined;
  inlineValue: boolean | undefined;
}

type Token =
  OptionToken | { kind: "positional"; index: number; value: string } | { kind: "option-terminator"; index: number };
type Options = Record<string, OptionConfig | undefined>;

function validateOption(name: string, option: OptionConfig): void {
  const path = `options.${name}`;
  validateObject(option, path);
  if (option.type !== "string" && option.type !== "boolean")
    throw invalidArgType(`${path}.type`, "('string|boolean')", option.type);
  if (option.short !== undefined) {
    validateString(option.short, `${path}.short`);
    if (option.short.length !== 1) throw invalidArgValue(`${path}.short`, option.short, "must be a single character");
  }
  if (option.multiple !== undefined) validateBoolean(option.multiple, `${path}.multiple`);
  if (option.default === undefined) return;
  const validateValue: (value: unknown, name: string) => void =
    option.type === "string" ? validateString : validateBoolean;
  if (!option.multiple) return validateValue(option.default, `${path}.default`);
  validateArray(option.default, `${path}.default`);
  option.default.forEach((value, index) => validateValue(value, `${path}.default[${index}]`));
}

function tokenize(args: string[], options: Options): Token[] {
  const tokens: Token[] = [];
  let index = 0;
  let hasEnded = false;
  function addOption(name: string, rawName: string, inline: string | undefined): void {
    const token: OptionToken = {
      kind: "option",
      name,
      rawName,
      index,
      value: inline,
      inlineValue: inline === undefined ? undefined : true,
    };
    if (inline === undefined && options[name]?.type === "string" && index + 1 < args.length)
      Object.assign(token, { value: args[++index], inlineValue: false });
    tokens.push(token);
  }

  for (; index < args.length; index++) {
    const argument = args[index];
    if (hasEnded || argument.length < 2 || argument[0] !== "-") {
      tokens.push({ kind: "positional", index, value: argument });
    } else if (argument === "--") {
      tokens.push({ kind: "option-terminator", index });
      hasEnded = true;
    } else if (argument[1] === "-") {
      const equals = argument.indexOf("=", 3);
      const rawName = equals < 0 ? argument : argument.slice(0, equals);
      addOption(rawName.slice(2), rawName, equals < 0 ? undefined : argument.slice(equals + 1));
    } else {
      for (let at = 1; at < argument.length; at++) {
        const name = Object.keys(options).find((long) => options[long]!.short === argument[at]) ?? argument[at];
        const takesRest = options[name]?.type === "string" && at + 1 < argument.length;
        addOption(name, `-${argument[at]}`, takesRest ? argument.slice(at + 1) : undefined);
        if (takesRest) break;
      }
    }
  }
  return tokens;
}

function checkUsage(
  { name, rawName, value, inlineValue }: OptionToken,
  option: OptionConfig | undefined,
  allowPositionals: boolean,
): void {
  if (!option) {
    const advice = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw codedError(
      TypeError,
      "ERR_PARSE_ARGS_UNKNOWN_OPTION",
      `Unknown option '${rawName}'${allowPositionals ? advice : ""}`,
    );
  }
  const invalid = (message: string) => codedError(TypeError, "ERR_PARSE_ARGS_INVALID_OPTION_VALUE", message);
  const spellings = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "string" && value === undefined) throw invalid(`Option '${spellings} <value>' argument missing`);
  if (option.type === "boolean" && value !== undefined)
    throw invalid(`Option '${spellings}' does not take an argument`);
  if (inlineValue === false && value!.length > 1 && value![0] === "-") {
    const example = rawName.startsWith("--") ? `'${rawName}=-XYZ'` : `'--${name}=-XYZ' or '${rawName}-XYZ'`;
    const advice = `Did you forget to specify the option argument for '${rawName}'?\nTo specify an option argument starting with a dash use ${example}.`;
    throw invalid(`Option '${rawName}' argument is ambiguous.\n${advice}`);
  }
}

export function parseArgs(config: Config = {}): object {
  const {
    args = process.argv.slice(2),
    strict = true,
    allowPositionals = !strict,
    allowNegative = false,
    tokens: wantsTokens = false,
  } = config;
  validateArray(args, "args");
  for (const [name, flag] of Object.entries({ strict, allowPositionals, tokens: wantsTokens, allowNegative }))
    validateBoolean(flag, name);
  validateObject(config.options ?? {}, "options");
  const options: Options = Object.assign(Object.create(null), config.options);
  for (const name in options) validateOption(name, options[name]!);

  const tokens = tokenize(args, options);
  const values: Record<string, unknown> = Object.create(null);
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional") {
      const message = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      if (!allowPositionals) throw codedError(TypeError, "ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL", message);
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const isNegated = allowNegative && token.name.startsWith("no-") && token.value === undefined;
      const negated =
        isNegated && options[token.name.slice(3)]?.type === "boolean" ? options[token.name.slice(3)] : undefined;
      if (strict) checkUsage(token, options[token.name] ?? negated, allowPositionals);
      if (isNegated) token.name = token.name.slice(3);
      const value = token.value ?? !isNegated;
      if (token.name === "__proto__") continue;
      if (options[token.name]?.multiple) ((values[token.name] ??= []) as unknown[]).push(value);
      else values[token.name] = value;
    }
  }
  for (const name in options)
    if (options[name]!.default !== undefined && name !== "__proto__") values[name] ??= options[name]!.default;
  return wantsTokens ? { values, positionals, tokens } : { values, positionals };
}
