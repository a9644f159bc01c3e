// Standard input is a socket: a byte from the worker starts a job, and a byte back says that Node is ready.
// Each program gets a new realm. It is given only texts, and functions that calls.js keeps out of its reach.
"use strict";
const fs = require("fs"), util = require("util"), vm = require("vm");
const install = new vm.Script(fs.readFileSync(`${__dirname}/calls.js`, "utf8"));
const format = (...parts) => util.formatWithOptions({ customInspect: false }, ...parts);

for (fs.writeSync(0, "."); fs.readSync(0, Buffer.alloc(1)); fs.writeSync(0, ".")) {
  const realm = vm.createContext(Object.create(null), { microtaskMode: "afterEvaluate" });
  const input = fs.readFileSync("stdin", "utf8");
  const describe = install.runInContext(realm)((file, text) => void fs.writeSync(file, text), format, () => input);
  try {
    vm.runInContext(fs.readFileSync("main.js", "utf8"), realm, { filename: "main.js", displayErrors: false });
  } catch (error) {
    fs.writeSync(2, `\nUncaught\n${describe(error)}\n`);
  }
}
