// Loads a file, swaps its halves, and patches a copy.
const text = require('fs').readFileSync('text');
const half = text.length >> 1;
const swapped = Buffer.concat([text.subarray(half), text.subarray(0, half)]);
const patched = Buffer.from(swapped);
patched.write('header');
console.log(patched.length, patched.toString('latin1', half - 8, half + 8));
