// Reads 512 MiB through one buffer: read on the cliff.
const fs = require('fs');
const fd = fs.openSync('blob');
const buffer = Buffer.alloc(1 << 19);
let total = 0;
for (let i = 0; i < 1024; i++)
    total += fs.readSync(fd, buffer, 0, buffer.length, (i % 128) * buffer.length);
console.log(total);
