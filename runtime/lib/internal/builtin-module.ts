// `process.getBuiltinModule`.

export { getBuiltinModule } from "ingot:library";
