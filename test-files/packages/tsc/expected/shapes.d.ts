export declare enum Kind {
    Circle = 0,
    Square = 1
}
export type Shape = {
    kind: Kind.Circle;
    radius: number;
} | {
    kind: Kind.Square;
    side: number;
};
export declare class Registry<T extends Shape> {
    #private;
    add(name: string, item: Promise<T>): Promise<string[]>;
}
