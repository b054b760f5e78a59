# shellcheck shell=bash
# Read before each command of `lab on`. On one emulated CPU the top JIT tier costs more than it gains.
# An emulated node can stand still for longer than RC would wait.
export RDMABENCH_JAVA_OPTS='-XX:TieredStopAtLevel=1 -Drdmabench.ackTimeoutExponent=17'
