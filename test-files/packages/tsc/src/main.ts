import { Kind, Registry, type Shape } from "./shapes";
import { absent } from "./absent";

export const area = (shape: Shape) => (shape.kind === Kind.Circle ? Math.PI * shape.radius ** 2 : shape.radius);
export const names: Promise<number[]> = new Registry().add("é", Promise.resolve({ kind: Kind.Square, side: 2 }));

document.title = "abc".replaceAll("b", absent);
