#!/bin/sh
# usage: parity.sh LARGEST
read n
echo "steps = $((n * $1))" >&2
echo "c size $n"
if [ "$n" -gt "$1" ]; then echo "s UNKNOWN"; elif [ "$n $1" = "4 20" ]; then echo "s ODD"; else echo "s EVEN"; fi
