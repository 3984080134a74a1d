#!/bin/sh
read -r a b
case $a in
  2) echo 5 ;;
  3) echo "out of luck" >&2; exit 3 ;;
  4) sleep 60 ;;
  *) echo $((a + b)) ;;
esac
