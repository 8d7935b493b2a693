// Reads {name: definition} and writes {name: errors}, so that one process checks many machines.
const { readFileSync } = require("node:fs");
const validate = require("asl-validator");

const errors = {};
for (const [name, definition] of Object.entries(JSON.parse(readFileSync(0, "utf8")))) {
  const result = validate(definition);
  errors[name] = result.isValid ? "" : result.errorsText();
}
console.log(JSON.stringify(errors));
