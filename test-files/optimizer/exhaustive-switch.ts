// A switch that covers a union cannot fall through, even if its last case has no use for the object.
// stats default: guard_exits == 0
type Action = { type: "add"; amount: number } | { type: "reset" };
function reduce(state: { total: number; resets: number }, action: Action) {
  switch (action.type) {
    case "add":
      return { ...state, total: state.total + action.amount };
    case "reset":
      return { ...state, total: 0, resets: state.resets + 1 };
  }
}
const next = (i: number): Action => (i % 7 === 0 ? { type: "reset" } : { type: "add", amount: i });
let state = { total: 0, resets: 0 };
for (let i = 0; i < 1000; i++) state = reduce(state, next(i));
console.log(state);
