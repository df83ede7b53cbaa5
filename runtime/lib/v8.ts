// What `node:v8` says of snapshots, which packages ask as they load. ingot has no V8.

export default { startupSnapshot: { isBuildingSnapshot: () => false } };
