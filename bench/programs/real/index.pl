# Lists the lines on which each word of a book stands.
use strict;
use warnings;

my %lines;
while (<>) {
    push @{ $lines{$_} }, $. for /\w+/g;
}
print "$_: @{ $lines{$_} }\n" for sort keys %lines;
