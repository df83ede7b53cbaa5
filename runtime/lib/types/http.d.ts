declare module "ingot:http" {
  export interface Parser {
    readonly brand: unique symbol;
  }
  /** What the parser found, and the position in the input where it goes on. */
  export type Step =
    | [needsMore: 0, position: number]
    | [head: 1, position: number, flags: number, methodOrStatus: number, targetOrReason: string, fields: string[]]
    | [body: 2, position: number, isLast: boolean]
    | [end: 3, position: number, trailers: string[]]
    | [failure: 4, position: number, code: string, reason: string];

  export const methods: string[];
  export function createParser(maxHeaderSize: number): Parser;
  /** `expected` is 0 for requests, 1 for responses, and 2 for a response that can have no body. */
  export function parse(parser: Parser, input: Uint8Array, start: number, end: number, expected: number): Step;
  export function endsAtClose(parser: Parser): boolean;
  /** -1 for what is no token, 0 for an ordinary name, and otherwise one of `Field` in `internal/http/fields.ts`. */
  export function classifyName(name: unknown): number;
  export function isFieldValue(text: string): boolean;
  /** `undefined` for what is no token. */
  export function lowerName(name: unknown): string | undefined;
  export function foldFields(raw: string[], joinDuplicates: boolean): Record<string, string | string[] | undefined>;
}
