export = (a: number, b: number) => a + b;
