# Checks the fabric every night, each node against its own earlier passes, and each node that joins or reboots.
# Nodes that run someone's job are left out, and keep their last verdicts.
apiVersion: rdmabench.io/v1alpha1
kind: RdmaBenchmarkSchedule
metadata:
  name: nightly
spec:
  # Not between 2 and 3, an hour that the clocks skip in spring and repeat in autumn.
  schedule: "30 3 * * *"
  timeZone: Europe/Berlin
  # A run that is over two hours late would meet the morning's jobs.
  startingDeadlineSeconds: 7200
  successfulHistoryLimit: 3
  failedHistoryLimit: 3
  onNodeChange:
    events: [Join, Reboot]
  template:
    spec:
      baseline:
        lastPassed: true
