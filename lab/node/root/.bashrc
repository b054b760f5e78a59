# shellcheck shell=bash
# Read before each command of `lab on`. On one emulated CPU the top JIT tier costs more than it gains.
export RDMABENCH_JAVA_OPTS=-XX:TieredStopAtLevel=1
