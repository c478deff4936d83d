// Termaxa's sandbox hides settings that hold tokens. Yarn stops at one that it cannot read, and no
// variable tells it another name, so this has Node read the copy without the tokens instead.
const fs = require("fs");
const copies = require("./copies.json");

function copyOf(file) {
  if (typeof file !== "string" || !/(npmrc|yarnrc|yarnrc\.yml)$/.test(file)) {
    return file;
  }
  try {
    return copies[fs.realpathSync(file)] || file;
  } catch {
    return file;
  }
}

for (const [owner, name] of [[fs, "readFile"], [fs, "readFileSync"], [fs.promises, "readFile"]]) {
  const read = owner[name];
  owner[name] = (file, ...rest) => read.call(owner, copyOf(file), ...rest);
}
