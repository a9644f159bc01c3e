// Runs one program with all of Node.
"use strict";
const fs = require("fs"), util = require("util"), vm = require("vm");
const install = vm.runInThisContext(fs.readFileSync(`${__dirname}/calls.js`, "utf8"));
const describe = install((file, text) => void fs.writeSync(file, text), util.format, () => fs.readFileSync(0, "utf8"));
const readFile = fs.readFileSync;
fs.readFileSync = (path, ...rest) => readFile(path === "/dev/stdin" ? 0 : path, ...rest); // The sandbox hides that path.
globalThis.require = Object.assign((name) => require(name), { main: globalThis.module });
process.on("uncaughtException", (error) => {
  fs.writeSync(2, `\n${describe(error)}\n`);
  process.exit(1);
});
vm.runInThisContext(readFile("main.js", "utf8"), { filename: "main.js", displayErrors: false });
