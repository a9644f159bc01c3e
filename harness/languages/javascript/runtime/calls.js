// Gives a realm `console` and `harness`, which calls a function on each input and reports what it did as JSON.
// It returns a function that describes what was thrown.
(hostWrite, hostFormat, hostInput) => {
  "use strict";
  const { stringify, parse } = JSON;
  // An error of the host's would lead a program out of its realm.
  const guarded = (call) => (...given) => {
    try { return call(...given); } catch { throw new RangeError("Maximum call stack size exceeded"); }
  };
  const write = guarded(hostWrite), format = guarded(hostFormat), input = guarded(hostInput);
  const describe = (error) => { try { return String(error).slice(0, 300); } catch { return "Error"; } };
  const print = (file) => (...parts) => write(file, `${format(...parts)}\n`);
  const assert = (holds, ...parts) => { if (!holds) throw new Error(`Assertion failed ${format(...parts)}`); };
  globalThis.console = { log: print(1), info: print(1), error: print(2), warn: print(2), assert };
  globalThis.process ??= { stdout: { write: (text) => write(1, String(text)) } };
  globalThis.module = { exports: (globalThis.exports = {}) };

  function native(value, wantsObjects) {
    const made = (each) => native(each, wantsObjects);
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(made);
    if (value.enum) return value.enum[0];
    if (value.record) return Object.fromEntries(made(value.record));
    if (value.set) return new Set(value.set.map(made));
    return wantsObjects ? Object.fromEntries(made(value.map)) : new Map(made(value.map));
  }

  // A result that is JSON already, so that a later call cannot change it.
  class Written { constructor(text) { this.text = text; } }

  function json(value) {
    const list = (items) => `[${Array.from(items, json).join(",")}]`;
    if (value === undefined || value === null) return "null";
    if (value instanceof Written) return value.text;
    if (typeof value === "string") return stringify(value).replaceAll("@", "\\u0040");
    if (typeof value === "function" || typeof value === "symbol") return '{"object":""}';
    if (typeof value !== "object") return String(value);
    if (value instanceof Set) return `{"set":${list(value)}}`;
    if (value instanceof Map) return `{"map":${list(value)}}`;
    return Symbol.iterator in value ? list(value) : `{"map":${list(Object.entries(value))}}`;
  }

  // What the probes in a source have seen during one call.
  const TOO_MANY = new Error("too many steps");
  let steps = Infinity, events = new Set(), branches = new Set(), comparisons = new Map(), pending = [];
  const asNumber = (value) => (typeof value === "number" ? value : value?.length === 1 && typeof value === "string" ? value.charCodeAt(0) : NaN);

  globalThis.harness = {
    end: print(1),
    copy: (value) => new Written(json(value)),
    step() { if (--steps < 0) throw TOO_MANY; },
    branch(number, condition) { branches.add(2 * number + Boolean(condition)); return condition; },
    left(number, value) { pending[number] = asNumber(value); return value; },
    right(number, value) {
      const left = pending[number], right = asNumber(value), distance = Math.abs(left - right);
      if (Number.isFinite(distance)) {
        const seen = comparisons.get(number) ?? [number, 0, 0, 0];
        seen[1] |= left < right ? 1 : left === right ? 2 : 4;
        if (distance > 0 && (seen[2] === seen[3] || distance < Math.abs(seen[2] - seen[3]))) seen.splice(2, 2, left, right);
        comparisons.set(number, seen);
      }
      return value;
    },
    value(value) {
      if ((steps -= 0.25) < 0 || value?.length > 1e6) throw TOO_MANY;
      if (Number.isInteger(value) && value !== (value | 0) && Math.abs(value) !== Number.MAX_SAFE_INTEGER) events.add("overflow");
      if (value !== value) events.add("not a number");
      return value;
    },
    item(items, index) {
      const isList = typeof items === "string" || Array.isArray(items);
      if (isList && typeof index === "number" && !(index in Object(items))) events.add("missing item");
      return items[index];
    },
    run(call, mostSteps, wantsObjects) {
      for (const given of parse(input())) {
        const values = native(given, wantsObjects);
        let fields;
        steps = mostSteps;
        [events, branches, comparisons].forEach((each) => each.clear());
        try {
          fields = `"result":${json(call(...values))},"arguments":${json(values)}`;
          if (steps < 0) throw TOO_MANY;
        } catch (error) {
          const isFatal = error === TOO_MANY || /call stack/.test(describe(error));
          fields = `"${isFatal ? "undefined" : "thrown"}":${json(error === TOO_MANY ? error.message : describe(error))}`;
        }
        const seen = `"events":${json([...events])},"branches":${json([...branches])},"comparisons":${json([...comparisons.values()])}`;
        write(1, `@@harness-call@@{${fields},${seen}}\n`);
      }
    },
  };
  return describe;
};
