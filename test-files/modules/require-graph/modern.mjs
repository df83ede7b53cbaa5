export const named = "named";
