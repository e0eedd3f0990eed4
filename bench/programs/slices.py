"""Loads a file, swaps its halves, and patches a mutable copy."""
with open("text", "rb") as file:
    text = file.read()
half = len(text) // 2
swapped = b"\n".join([text[half:], text[:half]])
patched = bytearray(swapped)
patched[:6] = b"header"
print(len(patched), patched[half - 8 : half + 8])
