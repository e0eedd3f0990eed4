// Turns a JSON export into a gzipped table, in order of date.
const fs = require('fs');
const zlib = require('zlib');
const orders = JSON.parse(fs.readFileSync('orders.json', 'utf8'));
orders.sort((a, b) => (a.day > b.day) - (a.day < b.day));
const table = orders.map(order => Object.values(order).join('\t')).join('\n');
fs.writeFileSync(1, zlib.gzipSync(table, {level: 1}));
