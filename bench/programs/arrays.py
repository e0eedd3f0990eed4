"""numpy: loads a file as a matrix, stacks, converts and sums it."""
import numpy

matrix = numpy.fromfile("text", numpy.uint8, 1 << 25).reshape(-1, 4096)
stacked = numpy.concatenate([matrix, matrix[::-1]])
print(stacked.copy().astype(numpy.uint16).sum(axis=0)[:4])
