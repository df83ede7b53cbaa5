export * from "./assigned.cjs";
export const own = 1;
