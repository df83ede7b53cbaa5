process.once("message", (number) => {
  process.send([number + 1, process.argv.slice(2), require.main === module, process.argv[1] === __filename], () => process.disconnect());
});
