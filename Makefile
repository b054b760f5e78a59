# The entry points. Each installs what it lacks; scripts/ holds the steps.
.PHONY: help demo check test test-long generate dist push bench bench-scale format clean
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' Makefile

demo: ## Boot the lab, install the chart and run the example (needs root)
	@scripts/demo

check: ## The linters and the unit tests
	@scripts/check

test: ## make check, the tests on a real API server, and the main job in the lab (needs root)
	@scripts/test

test-long: ## All other tests, most of them in the lab (needs root)
	@scripts/test-long

generate: ## Write the chart's CRDs, docs/reference/fields.md, docs/reference/reasons.md and the flags in docs/reference/perftest.md anew
	@scripts/mvn --quiet test -Drdmabench.generate=true -Dtest=FieldReferenceTest,ReasonReferenceTest,PerftestReferenceTest -Dsurefire.failIfNoSpecifiedTests=false

dist: ## Build the release archives, the chart and both images into dist/
	@scripts/dist

push: ## Push both images: make push REGISTRY=registry.example.com/team
	@scripts/push "$(REGISTRY)"

bench: ## Measure rdmabench beside a bare C loop, perftest, iperf3 and ibnetdiscover; BENCH=Mlx5Bench runs one part
	@scripts/bench "$(BENCH)"

bench-scale: ## Measure the judge, the command line and the operator on up to 1,024 simulated nodes
	@scripts/bench-scale

format: ## Format the Java sources
	@scripts/mvn --quiet -DskipTests spotless:apply

clean: ## Remove what was built in this tree
	rm -rf dist target */target
