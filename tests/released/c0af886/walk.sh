#!/bin/sh
# usage: walk.sh STEP SEED. With the file "hold", it waits on the instance 4.
read n
while [ -e hold ] && [ "$n" = 4 ]; do sleep 0.05; done
[ "$n $1 $2" = "300 3 2" ] && { echo "lost my way" >&2; exit 3; }
echo "took = $((n + $1)) ms" >&2
echo $((n * $1 + $2))
