const numbers = [0, -0, 0.5, -2.5, 1.005, 25, 99.95, 0.000001234, 1e-7, 123456789.987, 1e21, 2 ** 70, 5e-324, NaN];
for (const x of numbers) {
  console.log(x.toFixed(), x.toFixed(2), x.toFixed(25), x.toPrecision(1), x.toPrecision(3), x.toExponential());
  console.log(x.toExponential(1), x.toString(16).slice(0, 40), x.toString(7).slice(0, 40), x.toLocaleString("en-US"));
}
for (const text of ["  12px", "-0", "0x1f", "1e3", ".5.5", "-Infinity!", "inf", "+-1", "123456789012345678901234", "\u20031€"]) {
  console.log(parseInt(text), parseInt(text, 16), parseFloat(text));
}
console.log(Math.round(-0.5), Math.round(0.49999999999999994), Math.hypot(3, 4, 12), Math.max(-0, 0), Math.f16round(1.337));
console.log(BigInt.asIntN(8, 200n), BigInt.asUintN(70, -1n), BigInt.asIntN(70, 2n ** 69n), (-255n).toString(16));
