"""Copies a payload behind a header of 8 bytes, over and over: memcpy on the cliff."""
payload = bytearray(1 << 18)
frame = memoryview(bytearray(8 + len(payload)))
for _ in range(2048):
    frame[8:] = payload
print(len(frame))
