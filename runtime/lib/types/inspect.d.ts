declare module "ingot:inspect" {
  export interface InspectOptions {
    showHidden?: boolean;
    depth?: number | null;
    colors?: boolean;
    customInspect?: boolean;
    showProxy?: boolean;
    maxArrayLength?: number | null;
    maxStringLength?: number | null;
    breakLength?: number;
    compact?: boolean | number;
    sorted?: boolean | ((a: string, b: string) => number);
    getters?: boolean | "get" | "set";
    numericSeparator?: boolean;
    stylize?: (text: string, style: string) => string;
  }
  export const inspect: {
    (value: unknown, options?: InspectOptions): string;
    readonly custom: unique symbol;
    defaultOptions: InspectOptions;
  };
  /** The columns that `text` takes on a terminal. */
  export function displayWidth(text: string): number;
  export function newCodedError(className: string, code: string, message: string): Error & { code: string };
  /** What follows "Received" in the message of a type error. */
  export function describeReceived(value: unknown): string;
  export function typeMessage(name: string, expected: string, value: unknown): string;
  export function rangeMessage(name: string, range: string, value: unknown): string;
  export function format(...values: unknown[]): string;
  export function formatWithOptions(options: InspectOptions, ...values: unknown[]): string;
}
