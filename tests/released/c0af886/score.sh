#!/bin/sh
echo "Score = $(cat "$2")"
