import { unseen } from "./assigned.cjs";
