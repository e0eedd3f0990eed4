#!/bin/sh
# Takes the file as 21 raw frames of 1080p video, pads and flips them, and sums the result.
exec ffmpeg -nostdin -v error -f rawvideo -pix_fmt yuv420p -s 1920x1080 -i text -frames:v 21 \
    -vf pad=2048:1152,vflip -f crc -
