import { type Shape } from "./shapes";
export declare const area: (shape: Shape) => any;
export declare const names: Promise<number[]>;
