export const h = (...parts: unknown[]) => parts;
export const Group = "group";
