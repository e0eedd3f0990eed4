# Loads a file, swaps its halves, and wraps the result.
use strict;
use warnings;

open my $file, '<:raw', 'text' or die "text: $!";
sysread $file, my $text, -s $file or die "text: $!";
my $half = int(length($text) / 2);
my $swapped = substr($text, $half) . substr($text, 0, $half);
my $wrapped = "<data>$swapped</data>";
print length($wrapped), ' ', substr($wrapped, $half, 16), "\n";
