#!/bin/sh
read n
[ "$n" = 3 ] && [ "$1" = 2 ] && exit 1
echo "r $n"
echo "k = $1$2" >&2
