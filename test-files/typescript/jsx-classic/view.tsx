import { h, Group } from "./factory.ts";
const rest = { b: 2 };
export const view = <><p a="1" {...rest}>one &amp; {2}</p></>;
